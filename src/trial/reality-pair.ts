import { SIDES, type Side } from "../core/cells.ts";
import { DojoError } from "../core/errors.ts";
import type { Isolation, Notice } from "../core/result.ts";
import { settleAll } from "../core/settle-all.ts";
import { findEnvironments, needsProtection } from "../ecosystems/python/find-environments.ts";
import { takeReported } from "../ecosystems/python/intercept.ts";
import { filesOf } from "../git/reader.ts";
import { commitTree } from "../git/trees.ts";
import type { BoundedRun } from "../process/bounded.ts";
import type { Redact } from "../process/redact.ts";
import { forgetBuildsSince } from "../reality/clean-untracked.ts";
import { installNeeds } from "../reality/install/needs.ts";
import { withOwnInstall } from "../reality/install/own-install.ts";
import { MountRefused, mayMount } from "../reality/mounts.ts";
import type { RealityOptions } from "../reality/options.ts";
import { claimSlot, poolOf } from "../reality/pool.ts";
import { pruneCacheIfDue } from "../reality/prune-cache.ts";
import { type Contents, type Launch, Reality, type RealityRun } from "../reality/reality.ts";
import type { Dependency, UntrackedFiles } from "../reality/untracked-files.ts";
import { commandLine } from "../shell/quote.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { allCalls, type RunOptions, type TrialSpec } from "./spec.ts";

/** A proposer has slots of its own, so that nothing it leaves in a build cache reaches a trial. */
const WORKSHOP_ROLES = { old: "idle", new: "workshop" } as const;
/** A script that installs into several environments stops at each in turn. */
const MOST_RESTARTS = 10;

/** What a trial has had to give up, because it made the command fail. */
interface Apparatus {
  usesProbes: boolean;
  fallbacks: Notice[];
}

/** The two realities of a trial. Each holds one side's source, and takes either side's tests in turn. A rival candidate's laboratory shares the baseline's reality and the tier with its host. */
export class RealityPair {
  readonly realities: Record<Side, Reality>;
  readonly dependencies: Record<Side, readonly Dependency[]> = { old: [], new: [] };
  /** The lockfiles that got an install of their own. */
  readonly installedFrom = new Set<string>();
  readonly notices: Notice[] = [];
  /** Some run had the real checkout within reach. */
  ranPortable = false;
  readonly #checkout: Checkout;
  readonly #case: TrialSpec;
  readonly #options: RunOptions;
  /** Shared with rivals. */
  readonly stage: RealityOptions & Apparatus;
  readonly #owned: Reality[];
  readonly #commits = new Map<string, string>();

  constructor(
    checkout: Checkout,
    trial: TrialSpec,
    untrackedFiles: UntrackedFiles,
    options: RunOptions & Pick<RealityOptions, "sandbox">,
    host?: RealityPair,
  ) {
    this.#checkout = checkout;
    this.#case = trial;
    this.#options = options;
    // Mounts end with the run, so a reality that is kept needs its dependencies as real files.
    const portable = options.keep || (options.isolation ?? trial.settings.isolation) === "portable" || !mayMount();
    this.stage = host
      ? host.stage
      : {
          usesProbes: true,
          fallbacks: [],
          objectStore: checkout.objectStore,
          reader: checkout.reader,
          gitState: checkout.gitState,
          isolation: portable ? "portable" : "mounted",
          sandbox: options.sandbox,
          environments: new Map(),
          carried: untrackedFiles.carried,
          symlinks: checkout.snapshot.symlinks,
          setup: trial.settings.setup,
          timeoutMs: trial.inputs.timeoutMs,
          signal: options.signal,
          scans: new Map(),
        };
    const pool = poolOf(checkout.cache, checkout.repository);
    const reality = (side: Side): Reality =>
      new Reality(
        this.stage,
        claimSlot(pool, `${options.sandbox ? "sandboxed " : ""}${options.workshop ? WORKSHOP_ROLES[side] : side}`),
      );
    this.realities = { old: host?.realities.old ?? reality("old"), new: reality("new") };
    this.#owned = host ? [this.realities.new] : Object.values(this.realities);
  }

  /** The tier in force, which rivals share. */
  get isolation(): Isolation {
    return this.stage.isolation;
  }

  /** Switches to the portable tier for the rest of the trial. */
  usePortable(): void {
    this.stage.isolation = "portable";
  }

  async prepare(installed: readonly Dependency[], redact: Redact): Promise<void> {
    const sides = this.#options.workshop ? (["new"] as const) : SIDES;
    this.#findEnvironments();
    let earlier: Promise<void> | undefined;
    const verifySandbox = async (): Promise<void> =>
      this.stage.sandbox?.verify(this.realities.new.slot, (test) => this.launch("new", test));
    await settleAll(
      sides.map((side) => {
        earlier = this.#prepareSide(side, installed, redact, earlier);
        return earlier;
      }),
    ).catch(async (error: unknown) => {
      // A broken sandbox fails a candidate's install too, and the lockfile is then not to blame.
      if (error instanceof DojoError && error.code === "install_failed") await verifySandbox();
      throw error;
    });
    await verifySandbox();
  }

  /** Removes every trace of the runs since a moment. */
  async scrub(side: Side, tree: string, sinceMs: number): Promise<void> {
    forgetBuildsSince(this.realities[side].slot.root, this.#case.inputs.folder, sinceMs);
    await this.realities[side].restore(await this.#contentsOf(side, tree), this.isolation);
  }

  /** A run that was kept from changing one of the user's Python environments starts again, with that one protected. */
  async run(side: Side, tree: string, launch: Launch, isolation?: Isolation): Promise<RealityRun> {
    const reality = this.realities[side];
    const { repository, cache } = this.#checkout;
    for (let restarts = 0; ; restarts++) {
      const run = await this.#inTier(isolation ?? this.isolation, async (tier) =>
        reality.run(await this.#contentsOf(side, tree), launch, tier),
      );
      const refused = takeReported(reality.slot).filter(
        (path) => !reality.protects(path) && needsProtection(path, repository.root, cache),
      );
      if (refused.length === 0 || restarts === MOST_RESTARTS) return run;
      for (const path of refused) this.stage.environments.set(path, "always");
    }
  }

  /** Runs one of Dojo's own commands on a side's own tree, without `setup`. */
  launch(side: Side, launch: Launch): Promise<BoundedRun> {
    return this.#inTier(this.isolation, async (tier) => {
      await this.realities[side].fill(await this.#contentsOf(side, this.#case.inputs.cells[`${side}/${side}`]), tier);
      return this.realities[side].launch({ ...launch, leavesNoTrace: true });
    });
  }

  async close(): Promise<void> {
    const slots = this.#owned.map(({ slot }) => slot);
    const grown = this.installedFrom.size > 0 || slots.some(({ state }) => state.usedAt === 0);
    for (const slot of slots) slot.release(this.#options.keep ?? false);
    // A verdict is worth more than a tidy cache.
    await pruneCacheIfDue(this.#checkout.cache, grown).catch(() => undefined);
  }

  #findEnvironments(): void {
    const { repository, cache } = this.#checkout;
    const { environments, sandbox, setup = "" } = this.stage;
    const lines = [commandLine(setup), ...this.#case.resolved.lines];
    for (const [path, when] of findEnvironments(repository.root, cache, lines)) {
      // Naming a folder must not open it to a sandboxed command.
      if (!environments.has(path) && (sandbox?.shows(path) ?? true)) environments.set(path, when);
    }
  }

  async #inTier<T>(isolation: Isolation, run: (tier: Isolation) => Promise<T>): Promise<T> {
    this.ranPortable ||= isolation === "portable" && !this.stage.sandbox;
    try {
      return await run(isolation);
    } catch (error) {
      if (!(error instanceof MountRefused)) throw error;
      this.usePortable();
      return this.#inTier("portable", run);
    }
  }

  async #prepareSide(
    side: Side,
    installed: readonly Dependency[],
    redact: Redact,
    baseline: Promise<void> | undefined,
  ): Promise<void> {
    const { reader, repository, snapshot } = this.#checkout;
    const { inputs, diff } = this.#case;
    const tree = inputs.cells[`${side}/${side}`];
    const files = filesOf(reader, tree);
    const tracked = await Promise.all(installed.map(({ path }) => files.id(path)));
    this.dependencies[side] = installed.filter((_, n) => tracked[n] === undefined);

    const facts = {
      root: repository.root,
      folder: inputs.folder,
      calls: allCalls(this.#case),
      installed: this.dependencies[side],
      changed: diff.files.map(({ path }) => path),
      checkout: filesOf(reader, snapshot.tree),
    };
    const arm = side === "old" ? ("baseline" as const) : ("candidate" as const);
    const installer = {
      stage: this.stage,
      reality: this.realities[side],
      redact,
      // Only a baseline's install leaves the sandbox.
      arm: this.#options.firstInstall === "confined" ? ("candidate" as const) : arm,
      onInstall: () => this.#options.onProgress?.({ activity: `installing the ${arm}'s own dependencies` }),
    };
    for (const need of await installNeeds(facts, files)) {
      if (side === "old" && this.stage.sandbox && this.#options.forAgent) {
        const message = `The baseline's ${need.lockfile} differs, but the sandbox cannot install it, so both arms used what you have installed.`;
        this.notices.push({ code: "dependencies-differ", message });
        continue;
      }
      // The candidate can share the baseline's install once it is there, and in a sandbox could not download its own.
      if (this.stage.sandbox || this.#options.firstInstall) await baseline;
      this.dependencies[side] = await withOwnInstall(installer, await this.#contentsOf(side, tree), need);
      this.installedFrom.add(need.lockfile);
      const message = `The ${arm} has its own install, since its ${need.lockfile} is not what your checkout has installed.`;
      this.notices.push({ code: "own-install", message });
    }
    await this.realities[side].fill(await this.#contentsOf(side, tree), this.isolation);
  }

  /** A reality's HEAD holds exactly its files, so `git diff --exit-code` in a test means the same in every cell. */
  async #contentsOf(side: Side, tree: string): Promise<Contents> {
    const { reader, objectStore } = this.#checkout;
    const { baseline, candidate } = this.#case.inputs;
    const { commit } = side === "old" ? baseline : candidate;
    if (!this.#commits.has(tree)) {
      const isCommitted = (await reader.object(`${commit}^{tree}`))?.id === tree;
      this.#commits.set(tree, isCommitted ? commit : await commitTree(objectStore, tree, commit));
    }
    return { tree, commit: this.#commits.get(tree) ?? commit, dependencies: this.dependencies[side] };
  }
}
