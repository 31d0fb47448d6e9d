import { readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { shortDigest } from "../core/digest.ts";
import { ifPresent, readText } from "../core/files.ts";
import type { Lesson } from "../core/lesson.ts";
import type { Conditions } from "../core/records.ts";
import { namesForTool, SHARED_PINS } from "../ecosystems/names.ts";
import { which } from "../process/which.ts";
import type { IndexedLesson } from "../store/lessons.ts";
import type { Store } from "../store/open.ts";
import { recallVersion, rememberVersion } from "../store/tool-versions.ts";
import { isLiteral, matchesFile } from "./scope.ts";

const ABSENT = "absent";
/** A larger file is known by its size. */
const LARGEST_READ_BYTES = 4 * 1024 * 1024;

/** The same for a checkout with either kind of line end. */
export function stateOfContent(content: Buffer | undefined): string {
  if (content === undefined) return ABSENT;
  if (content.length > LARGEST_READ_BYTES) return `${content.length} bytes`;
  return shortDigest(Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
}

/** Today's tools and files, each looked at once however many lessons depend on it. */
export class CurrentConditions {
  readonly #versions = new Map<string, Promise<string | undefined>>();
  readonly #states = new Map<string, Promise<string>>();
  #paths: Promise<string[]> | undefined;

  constructor(
    private readonly root: string,
    private readonly store: Store,
  ) {}

  /** The lesson, marked stale if none of its proofs holds any longer. */
  async assess({ lesson, conditions }: IndexedLesson): Promise<Lesson> {
    const drifts = await Promise.all(conditions.map((each) => this.driftFrom(each)));
    const drift = drifts.at(-1);
    if (drift === undefined || drifts.some(({ length }) => length === 0)) return lesson;
    return { ...lesson, status: "stale", reason: `since its proof, ${drift.join(", ")}`, drift };
  }

  async driftFrom({ tools, files }: Conditions): Promise<string[]> {
    const majorOf = (version: string): string | undefined => version.split(".")[0];
    const changes = await Promise.all([
      ...Object.entries(tools).map(async ([name, then]) => {
        const now = (await this.version(name)) ?? then;
        return majorOf(now) === majorOf(then) ? [] : [`${name} ${then} -> ${now}`];
      }),
      ...Object.entries(files).map(async ([glob, states]) => {
        const now = await this.state(glob);
        return states.includes(now) ? [] : [`${glob} ${now === ABSENT ? "is gone" : "changed"}`];
      }),
    ]);
    return changes.flat();
  }

  /** Undefined for a tool that is not on PATH. A name from a record runs nothing but a known tool. */
  version(name: string): Promise<string | undefined> {
    return once(this.#versions, name, async () => {
      const names = namesForTool(name);
      const path = names && which(name, this.root);
      if (names === undefined || path === undefined) return undefined;
      const chosen = Object.entries(process.env).filter(([variable]) => /_(?:VERSION|TOOLCHAIN)$/.test(variable));
      const pins = [...names.pins, ...SHARED_PINS].map((pin) => readText(join(this.root, pin)));
      const key = shortDigest(JSON.stringify([realpathSync(path), statSync(path).ctimeMs, pins, chosen]));
      let version = recallVersion(this.store, key);
      if (version === undefined) {
        // A hook comes this far only once an hour, and otherwise does without the process runner.
        const { askIn, versionOf } = await import("../fingerprint/versions.ts");
        // In a checkout, Yarn runs whichever script the checkout names.
        version = await versionOf(name, path, { lookUpFrom: this.root, ask: askIn(name === "yarn" ? "/" : this.root) });
        rememberVersion(this.store, key, version);
      }
      return /^\d/.test(version) ? version : undefined;
    });
  }

  /** Of one file, or of all that a glob matches. */
  state(glob: string): Promise<string> {
    return once(this.#states, glob, async () => {
      if (isLiteral(glob)) return this.#stateOfFile(glob);
      const paths = (await this.paths()).filter((path) => matchesFile(glob, path));
      const states = paths.map((path) => [path, this.#stateOfFile(path)]).filter(([, state]) => state !== ABSENT);
      return states.length === 0 ? ABSENT : shortDigest(JSON.stringify(states));
    });
  }

  /** Every file that is tracked or would be. */
  paths(): Promise<string[]> {
    this.#paths ??= import("../git/status.ts").then(async ({ listFiles }) =>
      [...new Set(await listFiles(this.root))].sort(),
    );
    return this.#paths;
  }

  #stateOfFile(path: string): string {
    const file = join(this.root, path);
    const stats = ifPresent(() => statSync(file));
    if (!stats?.isFile()) return ABSENT;
    return stats.size > LARGEST_READ_BYTES ? `${stats.size} bytes` : stateOfContent(readFileSync(file));
  }
}

function once<T>(known: Map<string, T>, key: string, make: () => T): T {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as T;
}
