import { posix } from "node:path";
import type { Client } from "../core/clients.ts";
import { folderOf, inFolder } from "../core/paths.ts";
import { decoded, type Page } from "./block.ts";
import type { ClientInUse } from "./detect.ts";
import { outsideFences } from "./fences.ts";
import { type ContextFileIndex, cached } from "./file-index.ts";
import type { Folders } from "./folders.ts";
import { hiddenBy } from "./hiding.ts";
import { sheetOf } from "./managed-block.ts";
import { AGENTS, CLAUDE, INSTRUCTION_NAMES, READERS } from "./readers.ts";

export const IMPORT_AGENTS = `@${AGENTS}`;

/** An instruction file, and the clients that get a folder's lessons from it. */
export interface TargetFile {
  page: Page;
  clients: ClientInUse[];
  /** Its block imports AGENTS.md, which it would otherwise hide. */
  isBridge: boolean;
}

/** Chooses each folder's instruction files. It goes by the user's files alone, so earlier output cannot sway it. */
export class Routes {
  /** Why a client has no file at the root. */
  readonly obstacles = new Map<Client, string>();
  readonly #survey: ContextFileIndex;
  readonly #folders: Folders;
  readonly #clients: ClientInUse[];
  readonly #outlets = new Map<string, TargetFile[]>();
  readonly #homes = new Map<string, string>();

  constructor(survey: ContextFileIndex, folders: Folders, clients: ClientInUse[]) {
    this.#survey = survey;
    this.#folders = folders;
    this.#clients = clients;
  }

  outletsOf(folder: string): TargetFile[] {
    return cached(this.#outlets, folder, () =>
      this.#survey.takesInstructions(folder) || folder === "" ? this.#choose(folder) : [],
    );
  }

  /** The nearest folder, from this one up, that can serve each client which has no rules. */
  homeOf(folder: string): string {
    return cached(this.#homes, folder, () => {
      if (folder === "") return "";
      const served = (each: string) => this.outletsOf(each).flatMap(({ clients }) => clients);
      const isFit =
        served(folder).length > 0 && served("").every((client) => client.rules || served(folder).includes(client));
      return isFit ? folder : this.homeOf(folderOf(folder));
    });
  }

  /** Whether Hermes could load this file as the folder's instructions. */
  isScanned(folder: string, page: Page): boolean {
    return READERS.hermes.reads.some((name) => this.#survey.pageAt(inFolder(folder, name)) === page);
  }

  #choose(folder: string): TargetFile[] {
    const survey = this.#survey;
    const outlets: TargetFile[] = [];
    const taken = new Set<string>();
    const isThere = (path: string) => taken.has(path) || (survey.listed.has(path) && survey.isUsers(path));
    const outletOf = (page: Page | undefined) => outlets.find((outlet) => outlet.page === page);
    for (const client of this.#clients) {
      // Below the root, a client with rules only joins a file that another one needs.
      const mayOwn = folder === "" || client.rules === undefined;
      const present = client.reads.map((name) => inFolder(folder, name)).filter(isThere);
      const path = present[0] ?? (mayOwn ? this.#creatable(folder, client) : undefined);
      const page = path === undefined ? undefined : survey.pageAt(path);
      if (path === undefined || page === undefined) {
        if (folder === "") this.obstacles.set(client.name, this.#obstacleTo(client, path));
        continue;
      }
      const isBridge =
        client.name === "claude" &&
        path === CLAUDE &&
        isThere(AGENTS) &&
        page !== survey.pageAt(AGENTS) &&
        (!survey.isUsers(path) || sheetOf(page).preamble.includes(IMPORT_AGENTS));
      const imported = client.imports
        ? [...(isBridge ? [AGENTS] : []), ...present.flatMap((each) => this.#importsOf(each))]
        : [];
      const shared = outletOf(page) ?? imported.map((each) => outletOf(survey.pageAt(each))).find(Boolean);
      if (shared === undefined && !mayOwn) continue;
      shared?.clients.push(client);
      if (shared === undefined || (isBridge && shared.page !== page))
        outlets.push({ page, clients: shared ? [] : [client], isBridge });
      taken.add(path);
    }
    return outlets;
  }

  #creatable(folder: string, { creates }: ClientInUse): string | undefined {
    if (folder !== "" && !this.#takesNewFile(folder)) return undefined;
    const name = creates.find((each) => hiddenBy(this.#survey, folder, each) === undefined);
    return name && inFolder(folder, name);
  }

  /** An instruction file of the user's shows that another does no harm there. */
  #takesNewFile(folder: string): boolean {
    const hasUsers = INSTRUCTION_NAMES.map((name) => inFolder(folder, name)).some(
      (path) => this.#survey.listed.has(path) && this.#survey.isUsers(path),
    );
    return (hasUsers || this.#folders.holdsCode(folder)) && !this.#folders.isReadWhole(folder);
  }

  #obstacleTo({ creates: [name = AGENTS] }: ClientInUse, path: string | undefined): string {
    return path === undefined
      ? `a new ${name} would hide ${hiddenBy(this.#survey, "", name)}. Create ${name} yourself, or as a link, and dojo will use it`
      : `${path} is not a plain file inside the repository`;
  }

  /** The instruction files that the user's text imports. */
  #importsOf(path: string): string[] {
    const { before = "", after = "" } = this.#survey.pageAt(path) ?? {};
    const text = outsideFences(decoded(before + after))
      .lines.map((line) => line.text)
      .join("\n")
      .replace(/(`+).*?\1|<!--[\s\S]*?-->/g, "");
    return [...text.matchAll(/(?<!\S)@((?:\.\.?\/)*[A-Z]+\.md)(?!\S)/g)].map(([, target = ""]) =>
      posix.join(folderOf(path), target),
    );
  }
}
