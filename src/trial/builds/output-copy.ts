import { cpSync, lstatSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join, posix, relative } from "node:path";
import { ifPresent, remove } from "../../core/files.ts";
import { folderOf, isWithin } from "../../core/paths.ts";
import type { Moves } from "../../core/relocate.ts";
import { type Build, type BuildFacts, LOADABLE, stemOf } from "../../ecosystems/builds.ts";
import { markUnread, wasRead } from "../../reality/access-times.ts";
import { relocateSettings } from "../../reality/relocate.ts";
import { makeFolder } from "../../reality/scan.ts";
import type { Slot } from "../../reality/slot.ts";
import type { TrialContext } from "../context.ts";
import { listFiles, MOST_FILES } from "./plan.ts";

const MOST_BYTES = 2 ** 27;
/** A folder for one of several module formats, or the one that the compiler's root has kept. */
const VARIANT = "(?:(?:cjs|commonjs|esm?|mjs|types|src|lib)/)*";

export function isSmallEnough({ outputs }: Build, { root, filesIn }: BuildFacts): boolean {
  const files = outputs.flatMap(filesIn);
  const bytes = files.reduce((sum, file) => sum + (ifPresent(() => lstatSync(join(root, file)))?.size ?? 0), 0);
  return files.length <= MOST_FILES && bytes <= MOST_BYTES;
}

/** The output files that were made from source files which an arm does not have. A compiler leaves those lying. */
export function orphansOf({ folder, outputs }: Build, absent: readonly string[], { filesIn }: BuildFacts): string[] {
  const keyOf = (path: string): string => posix.join(folderOf(path), stemOf(path));
  const sources = absent.filter((path) => isWithin(path, folder)).map(keyOf);
  const variant = new RegExp(`^${VARIANT}`);
  const inner = new Set(sources.map((path) => posix.relative(`/${folder}`, `/${path}`).replace(variant, "")));
  return outputs.flatMap((output) =>
    filesIn(output).filter(
      (file) =>
        sources.includes(keyOf(file)) ||
        (file !== output && inner.has(keyOf(file.slice(output.length + 1)).replace(variant, ""))),
    ),
  );
}

/** A reality's own copy of some of the checkout's output, which shows what a run did with it. */
export class OutputCopy {
  /** Each file's time of change as it was copied. */
  readonly #times = new Map<string, number>();
  readonly #sources: string[] = [];
  readonly #root: string;

  constructor(
    context: TrialContext,
    { root, seenRoot }: Slot,
    { outputs, sources }: Build,
    orphans: readonly string[],
  ) {
    this.#root = root;
    const stems = new Set(sources.map(stemOf));
    const checkout = context.checkout.repository.root;
    const { ignored, carried } = context.untrackedFiles;
    const left = new Set(orphans);
    const filter = (file: string): boolean => {
      const path = relative(checkout, file);
      return !left.has(path) && (carried.includes(path) || !ignored.omits(path, lstatSync(file)));
    };
    for (const path of outputs) {
      if (!makeFolder(root, folderOf(path), "give-up")) continue;
      remove(join(root, path));
      const options = { recursive: true, preserveTimestamps: true, verbatimSymlinks: true };
      ifPresent(() => cpSync(join(checkout, path), join(root, path), { ...options, filter }));
      for (const file of listFiles(root, path)) {
        if (seenRoot !== checkout) relocateIn(join(root, file), [[checkout, seenRoot]]);
        if (LOADABLE.test(file) || file === path || stems.has(stemOf(file)))
          this.#times.set(file, markUnread(join(root, file)));
      }
    }
  }

  /** Makes every file look older than its source. */
  backdate(): void {
    for (const file of this.#times.keys()) this.#times.set(file, markUnread(join(this.#root, file), new Date(1000)));
  }

  alsoWatch(sources: readonly string[]): void {
    this.#sources.push(...sources.filter((path) => ifPresent(() => lstatSync(join(this.#root, path)))?.isFile()));
    for (const path of this.#sources) markUnread(join(this.#root, path));
  }

  get filesRead(): string[] {
    return [...this.#times.keys()].filter((file) => wasRead(join(this.#root, file)));
  }

  get areSourcesRead(): boolean {
    return this.#sources.length > 0 && this.#sources.every((path) => wasRead(join(this.#root, path)));
  }

  /** Tests may keep data there, so only code counts. */
  get isRewritten(): boolean {
    return [...this.#times].some(
      ([file, time]) => !file.endsWith(".json") && ifPresent(() => lstatSync(join(this.#root, file)))?.mtimeMs !== time,
    );
  }
}

/** Output that names the checkout would lead a run there. */
function relocateIn(file: string, moves: Moves): void {
  const moved = relocateSettings(readFileSync(file), moves);
  if (moved === undefined) return;
  const { atime, mtime, mode } = lstatSync(file);
  remove(file);
  writeFileSync(file, moved, { mode });
  utimesSync(file, atime, mtime);
}
