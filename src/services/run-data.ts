import { constants, copyFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { shortDigest } from "../core/digest.ts";
import { ifPresent, remove } from "../core/files.ts";
import { copyTree } from "./data-folders.ts";
import { removeLater } from "./leftovers.ts";

/** The data of a trial's services and SQLite files, in a folder beside each reality. */
export class RunData {
  /** By the reality's folder. */
  readonly #removers = new Map<string, () => Promise<void>>();
  readonly #afterSetup = new Set<string>();
  #first: Promise<string> | undefined;

  /** `make` fills a folder with what each run starts from, unless `setup` has run. */
  constructor(private readonly make: (folder: string) => Promise<void>) {}

  /** Puts a fresh copy in `runFolder(slotDir)`. */
  async reset(slotDir: string, tree: string, isSetup: boolean): Promise<void> {
    const own = join(slotDir, "services");
    if (!this.#removers.has(own)) {
      remove(own);
      this.#removers.set(own, await removeLater([own]));
      mkdirSync(own, { mode: 0o700 });
    }
    this.#first ??= this.#makeIn(join(own, "first"));
    const saved = join(own, tree);
    remove(runFolder(slotDir));
    await copyTree(!isSetup && this.#afterSetup.has(saved) ? saved : await this.#first, runFolder(slotDir));
  }

  /** Later runs of this tree start from what the last run left. */
  keep(slotDir: string, tree: string): void {
    const saved = join(slotDir, "services", tree);
    remove(saved);
    renameSync(runFolder(slotDir), saved);
    this.#afterSetup.add(saved);
  }

  async close(): Promise<void> {
    for (const removeNow of this.#removers.values()) await removeNow();
  }

  async #makeIn(folder: string): Promise<string> {
    mkdirSync(folder);
    await this.make(folder);
    return folder;
  }
}

/** The only folder that a run's services write outside the reality. */
export function runFolder(slotDir: string): string {
  return join(slotDir, "services", "run");
}

export function sqliteCopyIn(folder: string, original: string): string {
  return join(folder, `${shortDigest(original)}-${basename(original)}`);
}

/** The original is never opened as a database, since even reading one can write beside it. */
export function copySqlite(original: string, folder: string): void {
  for (const end of ["", "-wal", "-journal"])
    if (ifPresent(() => statSync(original + end))?.isFile())
      copyFileSync(original + end, sqliteCopyIn(folder, original) + end, constants.COPYFILE_FICLONE);
}
