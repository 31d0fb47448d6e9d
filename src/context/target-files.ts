import { posix } from "node:path";
import type { Client } from "../core/clients.ts";
import { folderOf, inFolder } from "../core/paths.ts";
import { AGENTS, CLAUDE, CLIENT_FILES, INSTRUCTION_NAMES } from "./client-files.ts";
import { type ContextFile, decoded } from "./context-file.ts";
import type { ClientInUse } from "./detect-clients.ts";
import { type ContextFileIndex, cached } from "./file-index.ts";
import type { Folders } from "./folders.ts";
import { hiddenBy } from "./hidden-files.ts";
import { blockOf } from "./managed-block.ts";
import { outsideFences } from "./outside-fences.ts";

export const IMPORT_AGENTS = `@${AGENTS}`;

/** An instruction file, and the clients that get a folder's lessons from it. */
export interface TargetFile {
  file: ContextFile;
  clients: ClientInUse[];
  /** Its block imports AGENTS.md, which it would otherwise hide. */
  importsAgentsFile: boolean;
}

/** Chooses each folder's instruction files. It goes by the user's files alone, so earlier output cannot sway it. */
export class TargetFiles {
  /** Why a client has no file at the root. */
  readonly obstacles = new Map<Client, string>();
  readonly #fileIndex: ContextFileIndex;
  readonly #folders: Folders;
  readonly #clients: ClientInUse[];
  readonly #targets = new Map<string, TargetFile[]>();
  readonly #homes = new Map<string, string>();

  constructor(fileIndex: ContextFileIndex, folders: Folders, clients: ClientInUse[]) {
    this.#fileIndex = fileIndex;
    this.#folders = folders;
    this.#clients = clients;
  }

  targetsOf(folder: string): TargetFile[] {
    return cached(this.#targets, folder, () =>
      this.#fileIndex.takesInstructions(folder) || folder === "" ? this.#choose(folder) : [],
    );
  }

  /** The nearest folder, from this one up, that can serve each client which has no rules. */
  homeOf(folder: string): string {
    return cached(this.#homes, folder, () => {
      if (folder === "") return "";
      const served = (each: string) => this.targetsOf(each).flatMap(({ clients }) => clients);
      const isFit =
        served(folder).length > 0 && served("").every((client) => client.rules || served(folder).includes(client));
      return isFit ? folder : this.homeOf(folderOf(folder));
    });
  }

  /** Whether Hermes could load this file as the folder's instructions. */
  isScanned(folder: string, file: ContextFile): boolean {
    return CLIENT_FILES.hermes.reads.some((name) => this.#fileIndex.fileAt(inFolder(folder, name)) === file);
  }

  #choose(folder: string): TargetFile[] {
    const fileIndex = this.#fileIndex;
    const targets: TargetFile[] = [];
    const taken = new Set<string>();
    const isThere = (path: string) => taken.has(path) || (fileIndex.listed.has(path) && fileIndex.isUsers(path));
    const targetOf = (file: ContextFile | undefined) => targets.find((target) => target.file === file);
    for (const client of this.#clients) {
      // Below the root, a client with rules only joins a file that another one needs.
      const mayOwn = folder === "" || client.rules === undefined;
      const present = client.reads.map((name) => inFolder(folder, name)).filter(isThere);
      const path = present[0] ?? (mayOwn ? this.#creatable(folder, client) : undefined);
      const file = path === undefined ? undefined : fileIndex.fileAt(path);
      if (path === undefined || file === undefined) {
        if (folder === "") this.obstacles.set(client.name, this.#obstacleTo(client, path));
        continue;
      }
      const importsAgentsFile =
        client.name === "claude" &&
        path === CLAUDE &&
        isThere(AGENTS) &&
        file !== fileIndex.fileAt(AGENTS) &&
        (!fileIndex.isUsers(path) || blockOf(file).preamble.includes(IMPORT_AGENTS));
      const imported = client.imports
        ? [...(importsAgentsFile ? [AGENTS] : []), ...present.flatMap((each) => this.#importsOf(each))]
        : [];
      const shared = targetOf(file) ?? imported.map((each) => targetOf(fileIndex.fileAt(each))).find(Boolean);
      if (shared === undefined && !mayOwn) continue;
      shared?.clients.push(client);
      if (shared === undefined || (importsAgentsFile && shared.file !== file))
        targets.push({ file, clients: shared ? [] : [client], importsAgentsFile });
      taken.add(path);
    }
    return targets;
  }

  #creatable(folder: string, { creates }: ClientInUse): string | undefined {
    if (folder !== "" && !this.#takesNewFile(folder)) return undefined;
    const name = creates.find((each) => hiddenBy(this.#fileIndex, folder, each) === undefined);
    return name && inFolder(folder, name);
  }

  /** An instruction file of the user's shows that another does no harm there. */
  #takesNewFile(folder: string): boolean {
    const hasUsers = INSTRUCTION_NAMES.map((name) => inFolder(folder, name)).some(
      (path) => this.#fileIndex.listed.has(path) && this.#fileIndex.isUsers(path),
    );
    return (hasUsers || this.#folders.holdsCode(folder)) && !this.#folders.isReadWhole(folder);
  }

  #obstacleTo({ creates: [name = AGENTS] }: ClientInUse, path: string | undefined): string {
    return path === undefined
      ? `a new ${name} would hide ${hiddenBy(this.#fileIndex, "", name)}. Create ${name} yourself, or as a link, and dojo will use it`
      : `${path} is not a plain file inside the repository`;
  }

  /** The instruction files that the user's text imports. */
  #importsOf(path: string): string[] {
    const { before = "", after = "" } = this.#fileIndex.fileAt(path) ?? {};
    const text = outsideFences(decoded(before + after))
      .lines.map((line) => line.text)
      .join("\n")
      .replace(/(`+).*?\1|<!--[\s\S]*?-->/g, "");
    return [...text.matchAll(/(?<!\S)@((?:\.\.?\/)*[A-Z]+\.md)(?!\S)/g)].map(([, target = ""]) =>
      posix.join(folderOf(path), target),
    );
  }
}
