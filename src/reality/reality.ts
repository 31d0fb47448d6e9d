import { constants, copyFileSync, lstatSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ifPresent, remove } from "../core/files.ts";
import { folderOf, isWithin } from "../core/paths.ts";
import type { Command, Isolation } from "../core/result.ts";
import { writeInterception } from "../ecosystems/python/intercept.ts";
import { pythonRedirectOf, writePythonRedirect } from "../ecosystems/python/redirect.ts";
import { mainCheckoutOf } from "../git/repository.ts";
import { tryGit } from "../git/run.ts";
import { type BoundedRun, runBounded } from "../process/bounded.ts";
import { withoutRemotes, writePrivateRepository } from "./git-state.ts";
import { mirror } from "./mirror.ts";
import { layersOf, type Mounts, runMounted, visibleObjectDirs } from "./mounts.ts";
import { namesOfCheckout, type RealityOptions } from "./options.ts";
import { type Protection, protectEnvironments } from "./outside/protect.ts";
import { type Moves, movesOf, relocateSettings } from "./relocate.ts";
import type { ExtraPaths } from "./sandbox/sandbox.ts";
import { rollBack, type Savepoint, takeSavepoint } from "./savepoint.ts";
import { makeFolder, scan } from "./scan.ts";
import type { Slot } from "./slot.ts";
import { checkOut, retargetLinks, slotIndex, slotOptions } from "./slot-tree.ts";
import { requireRoom } from "./space.ts";
import type { Dependency } from "./untracked-files.ts";
import { realityArgv, realityEnvironment } from "./variables.ts";

/** A larger carried file is data, and no list of settings. */
const LARGEST_SETTINGS_BYTES = 2 ** 18;

export interface Contents {
  tree: string;
  commit: string;
  dependencies: readonly Dependency[];
}

export interface RealityRun extends BoundedRun {
  /** The output is that of `setup`, and the command never started. */
  setupFailed: boolean;
}

export interface Launch {
  command: Command;
  /** From the root. */
  folder: string;
  timeoutMs: number;
  /** Called just before the command starts, with its environment. It returns variables to add. */
  prepare?(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  onOutput?(chunk: Buffer): void;
  /** What a sandbox must let this run reach. "none" is for the user's own committed code. */
  extraPaths?: ExtraPaths | "none";
  /** The reality need not be reset afterwards. */
  leavesNoTrace?: boolean;
}

/** A disposable worktree. Every run in it starts from the same state. */
export class Reality {
  readonly slot: Slot;
  /** `setup` has changed a file that Git tracks. */
  setupEditsFiles = false;
  readonly #stage: RealityOptions;
  readonly #moves: Moves;
  #protection: Protection = { overlaid: [], copies: [], deferred: [] };
  /** The folder of the installers' wrappers. */
  #wrappers: string | undefined;
  /** The tree and tier that the slot was last filled for. */
  #filledFor: string | undefined;
  #untouched = false;
  #afterSetup: Savepoint | undefined;
  #mounts: Mounts | undefined;
  #borrowed: { from: string; to: string }[] = [];

  constructor(stage: RealityOptions, slot: Slot) {
    this.slot = slot;
    this.#stage = stage;
    this.#moves = namesOfCheckout(stage.objectStore.repository).map((name) => [name, slot.root]);
  }

  async run(contents: Contents, launch: Launch, isolation: Isolation): Promise<RealityRun> {
    const { setup, timeoutMs, objectStore } = this.#stage;
    await this.restore(contents, isolation);
    if (setup !== undefined && this.#afterSetup === undefined) {
      const run = await this.launch({ command: setup, folder: "", timeoutMs });
      if (run.exitCode !== 0) return { ...run, setupFailed: true };
      this.#afterSetup = takeSavepoint([this.slot.root, layersOf(this.slot), ...this.#outsideCopies()]);
      this.setupEditsFiles ||=
        (await tryGit(["diff", "--quiet", "--no-ext-diff"], slotOptions(objectStore, this.slot))).exitCode === 1;
    }
    return { ...(await this.launch(launch)), setupFailed: false };
  }

  /** Undoes the last run, keeping what `setup` made if it can. */
  async restore(contents: Contents, isolation: Isolation): Promise<void> {
    const saved = this.#filledFor === this.#keyOf(contents, isolation) ? this.#afterSetup : undefined;
    if (saved === undefined || !rollBack(saved)) await this.fill(contents, isolation);
  }

  /** Does nothing when the slot already holds these contents and nothing has run in it. */
  async fill(contents: Contents, isolation: Isolation): Promise<void> {
    const key = this.#keyOf(contents, isolation);
    if (this.#untouched && this.#filledFor === key) return;
    const { slot } = this;
    const { objectStore, gitState, carried, symlinks, sandbox } = this.#stage;
    const { repository } = objectStore;
    this.#filledFor = undefined;
    this.#afterSetup = undefined;

    const spared = contents.dependencies.map(({ path }) => path);
    await checkOut(this.#stage, slot, contents.tree, spared);
    retargetLinks(repository.root, slot.root, symlinks);
    const mounted = isolation === "mounted";
    const overlays = await this.#provide(contents.dependencies, mounted);
    const copied = contents.dependencies.filter((each) => !overlays.includes(each));
    this.#protection = await protectEnvironments(this.#stage, slot, mounted, copied);
    const { overlaid, copies, deferred } = this.#protection;
    for (const path of carried) this.#carry(path, mounted ? copies : this.#allMoves());

    const mounts = {
      checkout: repository.root,
      overlays,
      outside: overlaid,
      objectDirs: [objectStore.objectsDir, ...objectStore.borrowed],
    };
    this.#mounts = mounted ? mounts : undefined;
    const alternates = this.#mounts || sandbox?.hasNamespaces ? visibleObjectDirs(slot, mounts) : mounts.objectDirs;
    this.#borrowed = alternates.map((to, n) => ({ from: this.#mounts ? to : (mounts.objectDirs[n] ?? to), to }));
    const state = sandbox ? withoutRemotes(gitState) : gitState;
    writePrivateRepository(repository, state, { ...contents, root: slot.root, index: slotIndex(slot), alternates });
    const main = mainCheckoutOf(repository);
    // A sandbox lets no run write to the user's environments.
    const safe = [slot.dir, ...overlaid, ...(mounted ? [repository.root] : [])];
    const interception = sandbox ? undefined : writeInterception(slot, { safe, copies, deferred });
    this.#wrappers = interception?.bin;
    writePythonRedirect(
      slot,
      main === undefined ? this.#moves : [...this.#moves, [main, slot.root]],
      interception?.python,
    );
    this.#filledFor = key;
    this.#untouched = true;
  }

  /** Runs a command in the slot as it now is. */
  async launch({
    command,
    folder,
    timeoutMs,
    prepare,
    onOutput,
    extraPaths = {},
    leavesNoTrace,
  }: Launch): Promise<BoundedRun> {
    const { slot } = this;
    const { sandbox, signal } = this.#stage;
    if (!leavesNoTrace) this.#untouched = false;
    makeFolder(slot.root, folder, "replace");
    const cwd = join(slot.root, folder);
    const moves = this.#allMoves();
    let env: NodeJS.ProcessEnv = { ...realityEnvironment(slot, moves), PWD: cwd };
    if (this.#wrappers) env.PATH = [this.#wrappers, env.PATH].filter(Boolean).join(delimiter);
    let argv = realityArgv(command, slot, moves);
    if (sandbox && extraPaths !== "none") env = sandbox.environment(env, slot);
    const bounds = { cwd, env: { ...env, ...prepare?.(env) }, timeoutMs, onOutput, signal };
    if (sandbox && extraPaths !== "none") {
      argv = sandbox.confine(argv, slot, cwd, {
        writable: [...(extraPaths.writable ?? []), ...this.#protection.overlaid, ...this.#outsideCopies()],
        readable: [pythonRedirectOf(slot), ...(extraPaths.readable ?? [])],
        moved: this.#borrowed,
        aliases: this.#moves.map(([name]) => name),
      });
    }
    const run = await (this.#mounts ? runMounted(slot, this.#mounts, argv, bounds) : runBounded(argv, bounds));
    requireRoom(slot.dir, run);
    return run;
  }

  /** Whether the slot was filled with this environment overlaid or copied. */
  protects(environment: string): boolean {
    const { overlaid, copies } = this.#protection;
    return overlaid.includes(environment) || copies.some(([source]) => source === environment);
  }

  /** Inner folders come first, since the checkout may lie in an environment. */
  #allMoves(): Moves {
    return [...this.#protection.copies, ...this.#moves].sort(([a], [b]) => b.length - a.length);
  }

  #outsideCopies(): string[] {
    return this.#protection.copies.map(([, copy]) => copy).filter((copy) => !isWithin(copy, this.slot.root));
  }

  #keyOf({ tree, dependencies }: Contents, isolation: Isolation): string {
    return [isolation, tree, ...dependencies.map(({ source }) => source), ...this.#stage.environments].join("\0");
  }

  /** Copies what cannot be overlaid, and returns the rest. */
  async #provide(dependencies: readonly Dependency[], mounted: boolean): Promise<Dependency[]> {
    const { slot } = this;
    const { scans, objectStore } = this.#stage;
    const checkout = objectStore.repository.root;
    const overlays: Dependency[] = [];
    remove(layersOf(slot));
    for (const dependency of dependencies) {
      const { path, source } = dependency;
      if (!makeFolder(slot.root, folderOf(path), "give-up")) continue;
      // Only a folder installed for this very checkout is right as it stands once the reality covers that path.
      if (mounted && source === join(checkout, path) && ifPresent(() => statSync(source))?.isDirectory()) {
        makeFolder(slot.root, path, "replace");
        overlays.push(dependency);
        continue;
      }
      const scanned = scans.get(source) ?? scan(source);
      scans.set(source, scanned);
      await mirror(dependency, scanned, slot, movesOf(dependency, checkout, slot.root));
    }
    return overlays;
  }

  #carry(path: string, moves: Moves): void {
    const { root } = this.slot;
    const copy = join(root, path);
    // Where this tree tracks the path, the tree's own file stands.
    if (!makeFolder(root, folderOf(path), "give-up") || lstatSync(copy, { throwIfNoEntry: false })) return;
    const source = join(this.#stage.objectStore.repository.root, path);
    ifPresent(() => {
      const { size, mode } = statSync(source);
      const moved = moves.length > 0 && size <= LARGEST_SETTINGS_BYTES && relocateSettings(readFileSync(source), moves);
      if (moved) writeFileSync(copy, moved, { mode, flag: "wx" });
      else copyFileSync(source, copy, constants.COPYFILE_FICLONE);
    });
  }
}
