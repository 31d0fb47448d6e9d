import { delimiter, join } from "node:path";
import { isWithin } from "../core/paths.ts";
import type { Moves } from "../core/relocate.ts";
import type { Command, Isolation } from "../core/result.ts";
import type { RunSupport } from "../ecosystems/ecosystem.ts";
import { ECOSYSTEMS } from "../ecosystems/index.ts";
import type { Dependency } from "../ecosystems/packages.ts";
import { mainCheckoutOf } from "../git/repository.ts";
import { tryGit } from "../git/run.ts";
import { type BoundedRun, runBounded } from "../process/bounded.ts";
import { interceptDaemons } from "./daemons.ts";
import { withoutRemotes, writePrivateRepository } from "./git-state.ts";
import { KeptOutput, type Moment } from "./kept-output.ts";
import { layersOf, type Mounts, runMounted, visibleObjectDirs } from "./mounts.ts";
import { namesOfCheckout, type RealityOptions } from "./options.ts";
import { type Protection, protectEnvironments } from "./outside/protect.ts";
import { arrangeOwnPath, surroundingsOf } from "./own-path.ts";
import { provideDependencies } from "./provide-files.ts";
import { RealityFiles } from "./reality-files.ts";
import type { ExtraPaths } from "./sandbox/sandbox.ts";
import { makeFolder } from "./scan.ts";
import type { Slot } from "./slot.ts";
import { retargetLinks, slotIndex, slotOptions } from "./slot-tree.ts";
import { requireRoom } from "./space.ts";
import { realityArgv, realityVariables } from "./variables.ts";

export interface Contents {
  tree: string;
  commit: string;
  dependencies: readonly Dependency[];
  preparation?: Preparation;
  /** Ignored paths that the reality does not get. */
  withheld?: readonly string[];
}

/** Work that comes before `setup`, and whose output is kept with that of `setup`. */
export interface Preparation {
  /** Equal for two that leave a reality the same. */
  key: string;
  /** Returns the run that failed, if one did. */
  run(reality: Reality, isolation: Isolation): Promise<BoundedRun | undefined>;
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
  /** The run starts with the output of the command's early steps if that was kept, and may have it kept if not. */
  keepsStepOutput?: boolean;
}

/** A disposable worktree. Every run in it starts from the same state. */
export class Reality {
  readonly slot: Slot;
  readonly kept: KeptOutput;
  readonly files: RealityFiles;
  /** `setup` has changed a file that Git tracks. */
  setupEditsFiles = false;
  readonly #options: RealityOptions;
  readonly #checkoutNames: string[];
  #binFolders: string[] = [];
  #protection: Protection = { overlaid: [], copies: [], deferred: [] };
  #support: RunSupport[] = [];
  /** The tree and tier that the slot was last filled for. */
  #filledFor: string | undefined;
  #tree = "";
  #untouched = false;
  #mounts: Mounts | undefined;
  #objectFolders: { from: string; to: string }[] = [];

  constructor(options: RealityOptions, slot: Slot) {
    this.slot = slot;
    this.kept = new KeptOutput(slot);
    this.files = new RealityFiles(options, slot);
    this.#options = options;
    this.#checkoutNames = namesOfCheckout(options.objectStore.repository);
  }

  async run(contents: Contents, launch: Launch, isolation: Isolation): Promise<RealityRun> {
    const { setup, timeoutMs, objectStore } = this.#options;
    await this.restore(contents, isolation, launch.keepsStepOutput ? "steps" : "setup");
    const { preparation } = contents;
    const isSetUp = this.kept.has("setup");
    if (setup !== undefined || preparation || launch.keepsStepOutput)
      this.kept.begin(this.#keyOf(contents, isolation), this.writableFolders);
    if (preparation && !isSetUp) {
      this.#untouched = false;
      const failed = await preparation.run(this, isolation);
      if (failed) return { ...failed, setupFailed: true };
      if (setup === undefined) this.kept.save("setup");
    }
    if (setup !== undefined && !isSetUp) {
      const run = await this.launchWithServices({ command: setup, folder: "", timeoutMs }, true);
      if (run.exitCode !== 0) return { ...run, setupFailed: true };
      this.kept.save("setup");
      const rewritten = [...(this.#options.services?.rewritten ?? [])].map((path) => `:(exclude,literal)${path}`);
      const diff = ["diff", "--quiet", "--no-ext-diff", "--", ".", ...rewritten];
      this.setupEditsFiles ||= (await tryGit(diff, slotOptions(objectStore, this.slot))).exitCode === 1;
    }
    return { ...(await this.launchWithServices(launch)), setupFailed: false };
  }

  /** Undoes the last run, keeping what was made for these contents up to a moment, if it can. */
  async restore(contents: Contents, isolation: Isolation, latest: Moment = "setup"): Promise<void> {
    await this.kept.restore(this.#keyOf(contents, isolation), latest, (isForced) => {
      this.#untouched &&= !isForced;
      return this.fill(contents, isolation);
    });
    if (this.kept.has("setup") || this.kept.has("steps")) this.#untouched = false;
  }

  /** Does nothing when the slot already holds these contents and nothing has run in it. */
  async fill(contents: Contents, isolation: Isolation): Promise<void> {
    if (this.#untouched && this.#filledFor === this.#keyOf(contents, isolation)) return;
    const { slot } = this;
    const { objectStore, gitState, snapshot, sandbox } = this.#options;
    const { repository } = objectStore;
    this.#filledFor = undefined;
    this.kept.setAside();

    const mounted = isolation === "mounted";
    await this.#choosePath(mounted);
    const { tree, dependencies, withheld = [] } = contents;
    await this.files.checkOut({ tree, installed: dependencies.map(({ path }) => path), withheld, mounted });
    retargetLinks(repository.root, slot, snapshot.symlinks);
    const overlays = await provideDependencies(this.#options, slot, contents.dependencies, mounted);
    const copied = contents.dependencies.filter((each) => !overlays.includes(each));
    this.#protection = await protectEnvironments(this.#options, slot, mounted, copied);
    const { overlaid, copies, deferred } = this.#protection;
    const ignored = await this.files.provide(mounted ? copies : this.#allMoves(), overlays, withheld);

    const mounts = {
      checkout: repository.root,
      overlays,
      ignored,
      outside: overlaid,
      objectDirs: [objectStore.objectsDir, ...objectStore.borrowed],
    };
    this.#mounts = mounted ? mounts : undefined;
    const alternates = this.#mounts || sandbox?.hasNamespaces ? visibleObjectDirs(slot, mounts) : mounts.objectDirs;
    this.#objectFolders = alternates.map((to, n) => ({ from: this.#mounts ? to : (mounts.objectDirs[n] ?? to), to }));
    const state = sandbox ? withoutRemotes(gitState) : gitState;
    writePrivateRepository(repository, state, { ...contents, root: slot.root, index: slotIndex(slot), alternates });
    const main = mainCheckoutOf(repository);
    const safe = [slot.dir, slot.home, ...overlaid, ...(mounted ? [repository.root] : [])];
    const layout = {
      checkouts: main === undefined ? this.#moves : [...this.#moves, [main, slot.seenRoot] as const],
      protection: sandbox ? undefined : { safe, copies, deferred },
    };
    this.#support = ECOSYSTEMS.flatMap(({ runs }) => runs.prepare?.(slot, layout) ?? []);
    this.#filledFor = this.#keyOf(contents, isolation);
    this.#tree = contents.tree;
    this.#untouched = true;
  }

  /** As `launch`, for the project's own commands, which get servers and SQLite files in place of the user's. */
  launchWithServices(launch: Launch, isSetup = false): Promise<BoundedRun> {
    const start = (each: Launch): Promise<BoundedRun> => this.launch(each);
    return this.#options.services?.run({ slot: this.slot, tree: this.#tree, isSetup }, launch, start) ?? start(launch);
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
    const { sandbox, signal } = this.#options;
    if (!leavesNoTrace) this.#untouched = false;
    makeFolder(slot.root, folder, "replace");
    const cwd = join(slot.seenRoot, folder);
    const moves = this.#allMoves();
    let env: NodeJS.ProcessEnv = { ...realityVariables(slot, moves), ...this.#options.variables, PWD: cwd };
    const binFolders = [...this.#binFolders, ...this.#support.flatMap((each) => each.binFolders)];
    if (binFolders.length > 0) env.PATH = [...binFolders, env.PATH].filter(Boolean).join(delimiter);
    let argv = realityArgv(command, slot, moves);
    if (sandbox && extraPaths !== "none") env = sandbox.environment(env, slot);
    const bounds = { cwd, env: { ...env, ...prepare?.(env) }, timeoutMs, onOutput, signal };
    if (sandbox && extraPaths !== "none") {
      argv = sandbox.confine(argv, slot, cwd, {
        writable: [...(extraPaths.writable ?? []), ...this.#protection.overlaid, ...this.#outsideCopies()],
        readable: [
          surroundingsOf(slot),
          ...this.#support.flatMap(({ readable }) => readable),
          ...(extraPaths.readable ?? []),
        ],
        moved: this.#objectFolders,
        aliases: this.#checkoutNames,
      });
    }
    const run = await (this.#mounts ? runMounted(slot, this.#mounts, argv, bounds) : runBounded(argv, bounds));
    requireRoom(slot, run);
    return run;
  }

  /** Where all that a run writes ends up. */
  get writableFolders(): string[] {
    return [this.slot.root, layersOf(this.slot), ...this.#outsideCopies()];
  }

  /** Whether the slot was filled with this environment overlaid or copied. */
  protects(environment: string): boolean {
    const { overlaid, copies } = this.#protection;
    return overlaid.includes(environment) || copies.some(([source]) => source === environment);
  }

  async #choosePath(mounted: boolean): Promise<void> {
    const { slot } = this;
    const { path, isolation, sandbox, objectStore } = this.#options;
    const checkout = objectStore.repository.root;
    slot.mountedAt = mounted && !path.needsOwnPath ? checkout : undefined;
    this.#binFolders = slot.mountedAt && !sandbox ? interceptDaemons(slot) : [];
    if (slot.mountedAt) return;
    arrangeOwnPath(slot, checkout, await path.siblings(), path.needsOwnPath || isolation === "portable");
  }

  get #moves(): Moves {
    return this.#checkoutNames.map((name) => [name, this.slot.seenRoot]);
  }

  /** Inner folders come first, since the checkout may lie in an environment. */
  #allMoves(): Moves {
    return [...this.#protection.copies, ...this.#moves].sort(([a], [b]) => b.length - a.length);
  }

  #outsideCopies(): string[] {
    return this.#protection.copies.map(([, copy]) => copy).filter((copy) => !isWithin(copy, this.slot.seenRoot));
  }

  #keyOf({ tree, preparation, dependencies, withheld = [] }: Contents, isolation: Isolation): string {
    const environments = [...this.#options.environments.values()].map(
      ({ source, copyTime }) => `${source} ${copyTime}`,
    );
    const place = [this.slot.root, this.#options.path.needsOwnPath, preparation?.key];
    return [isolation, ...place, tree, ...withheld, ...dependencies.map(({ source }) => source), ...environments].join(
      "\0",
    );
  }
}
