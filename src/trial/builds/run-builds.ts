import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { promisify } from "node:util";
import type { Side } from "../../core/cells.ts";
import { freshId } from "../../core/digest.ts";
import { remove } from "../../core/files.ts";
import type { Build } from "../../ecosystems/builds.ts";
import type { BoundedRun } from "../../process/bounded.ts";
import type { Reality } from "../../reality/reality.ts";
import { takeSavepoint } from "../../reality/savepoint.ts";
import { type Shelf, shelve, unshelve } from "../../reality/shelf.ts";
import { quote } from "../../shell/quote.ts";
import { isCompiledTest } from "./plan.ts";

export interface FailedBuild {
  build: Build;
  run: BoundedRun;
}

/** Runs builds in a reality, in order, up to the first that fails. */
export async function runBuilds(
  reality: Reality,
  side: Side,
  builds: readonly Build[],
  timeoutMs: number,
): Promise<FailedBuild | undefined> {
  // One script of a workspace's root may build several packages, so all their records go first.
  const records = builds.flatMap(({ records = [] }) => records);
  if (records.length > 0) await reality.launch({ command: ["rm", "-rf", "--", ...records], folder: "", timeoutMs });
  const done = new Set<string>();
  for (const build of builds) {
    const [, up = "", line = ""] = /^(?:cd ((?:\.\.\/)+) && )?(.*)$/s.exec(build.command[side] ?? "") ?? [];
    const folder = posix.join("/", build.folder, up).replace(/^\/|\/$/g, "");
    if (done.has(`${quote(folder)} ${line}`)) continue;
    done.add(`${quote(folder)} ${line}`);
    const run = await reality.launchWithServices({ command: line, folder, timeoutMs });
    if (run.exitCode !== 0) return { build, run };
    // Python's setup.py may go on without an extension that does not compile.
    const isMissing = (path: string): boolean => !existsSync(join(reality.slot.root, path));
    if (build.isOptional && build.outputs.length > 0 && build.outputs.every(isMissing) && /\berror\b/i.test(run.output))
      return { build, run: { ...run, exitCode: 1 } };
  }
  return undefined;
}

/** All that a side's builds made, for the cell that has the same source and the other side's tests. */
export class BuiltFiles {
  #shelf: Shelf | undefined;

  constructor(private readonly reality: Reality) {}

  get isKept(): boolean {
    return this.#shelf !== undefined && existsSync(this.#shelf.folder);
  }

  /** Nothing is kept where the tests are compiled too, since the other cell must then build its own. */
  async record<T>(testFiles: readonly string[], build: () => Promise<T | undefined>): Promise<T | undefined> {
    const tops = this.reality.writableFolders;
    const before = takeSavepoint(tops);
    const failure = await build();
    if (failure !== undefined) return failure;
    const after = takeSavepoint(tops);
    const { root } = this.reality.slot;
    const made = [...(after.get(root) ?? [])].filter(([key, stamp]) => before.get(root)?.get(key) !== stamp);
    const isTest = (key: string): boolean =>
      testFiles.includes(key.slice(1)) || (isCompiledTest(key) && !key.includes("/node_modules/"));
    const shelf = made.some(([key]) => isTest(key)) ? undefined : shelve(before, after, this.#newFolder());
    if (shelf === undefined) return undefined;
    this.#shelf = await this.#copyOf(shelf).catch(() => undefined);
    unshelve(shelf);
    return undefined;
  }

  async restore(): Promise<void> {
    if (this.#shelf) unshelve(await this.#copyOf(this.#shelf));
  }

  static discardAll({ slot }: Reality): void {
    remove(join(slot.home, "builds"));
  }

  /** Node's own copy would lose the marks by which an overlay's layer hides files. */
  async #copyOf(shelf: Shelf): Promise<Shelf> {
    const folder = this.#newFolder();
    await promisify(execFile)("cp", ["-a", shelf.folder, folder]);
    return { ...shelf, folder };
  }

  #newFolder(): string {
    return join(this.reality.slot.home, "builds", freshId());
  }
}
