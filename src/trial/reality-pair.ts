import { SIDES, type Side } from "../core/cells.ts";
import { DojoError } from "../core/errors.ts";
import type { Isolation, Notice } from "../core/result.ts";
import { settleAll } from "../core/settle-all.ts";
import type { Dependency } from "../ecosystems/packages.ts";
import type { BoundedRun } from "../process/bounded.ts";
import type { Redact } from "../process/redact.ts";
import { forgetBuildsSince } from "../reality/build-caches.ts";
import { takeDaemonCall } from "../reality/daemons.ts";
import { withOwnInstall } from "../reality/install/own-install.ts";
import { MountRefused, mayMount } from "../reality/mounts.ts";
import type { FilePlan, RealityOptions } from "../reality/options.ts";
import { findOutsideEnvironments, takeRefusedEnvironments } from "../reality/outside/environments.ts";
import { claimSlot, poolOf } from "../reality/pool.ts";
import { pruneCacheIfDue } from "../reality/prune-cache.ts";
import { type Contents, type Launch, Reality, type RealityRun } from "../reality/reality.ts";
import { makeFolder } from "../reality/scan.ts";
import type { UntrackedFiles } from "../reality/untracked-files.ts";
import { commandLine } from "../shell/quote.ts";
import type { Obstacle } from "../verdict/rules.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { CellCommits } from "./cell-commits.ts";
import { planDependencies } from "./plan-dependencies.ts";
import type { HeadPlan } from "./plan-head.ts";
import { allCalls, type RunOptions, type TrialSpec } from "./spec.ts";
import { inTurn } from "./take-turns.ts";
import { unattendedVariables } from "./unattended.ts";

/** A proposer has slots of its own, so that nothing it leaves in a build cache reaches a trial. */
const PROPOSER_ROLES = { old: "idle", new: "proposer" } as const;
/** A script that installs into several environments stops at each in turn. */
const MOST_RESTARTS = 10;

/**
 * The two realities of a trial. Each holds one side's source, and takes either side's tests in turn. A rival candidate's
 * pair shares the baseline's reality and the tier with the first candidate's.
 */
export class RealityPair {
  readonly realities: Record<Side, Reality>;
  readonly dependencies: Record<Side, readonly Dependency[]> = { old: [], new: [] };
  /** The lockfiles that got an install of their own. */
  readonly installedFrom = new Set<string>();
  readonly notices: Notice[] = [];
  /** Ignored paths that neither arm gets. */
  withheld: readonly string[] = [];
  /** Git holds no empty folder, so these are made before each command. Undefined until they have been looked for. */
  emptyFolders: readonly string[] | undefined;
  /** Why no verdict can be fair, by the name of the rule that says so. */
  readonly obstacles = new Map<Obstacle, string>();
  /** What gives a tree build output of its own. */
  preparationFor: ((side: Side, tree: string) => Pick<Contents, "withheld" | "preparation">) | undefined;
  /** Some run had the real checkout within reach. */
  ranPortable = false;
  readonly #checkout: Checkout;
  readonly #spec: TrialSpec;
  readonly #options: RunOptions;
  readonly #shared: RealityOptions;
  readonly #owned: Reality[];
  readonly #commits: CellCommits;

  constructor(
    checkout: Checkout,
    spec: TrialSpec,
    untrackedFiles: UntrackedFiles,
    options: RunOptions & Pick<RealityOptions, "sandbox" | "path" | "services"> & { head: HeadPlan; files: FilePlan },
    first?: RealityPair,
  ) {
    this.#checkout = checkout;
    this.#spec = spec;
    this.#commits = new CellCommits(checkout, options.head);
    this.#options = options;
    // Mounts end with the run, so a reality that is kept needs its dependencies as real files.
    const portable = options.keep || (options.isolation ?? spec.settings.isolation) === "portable" || !mayMount();
    this.#shared = first
      ? first.#shared
      : {
          ...options.files,
          objectStore: checkout.objectStore,
          reader: checkout.reader,
          gitState: checkout.gitState,
          isolation: portable ? "portable" : "mounted",
          path: options.path,
          variables: unattendedVariables(allCalls(spec), untrackedFiles.dependencies),
          sandbox: options.sandbox,
          environments: new Map(),
          carried: untrackedFiles.carried,
          setup: spec.settings.setup,
          services: options.services,
          timeoutMs: spec.inputs.timeoutMs,
          signal: options.signal,
          scans: new Map(),
        };
    const pool = poolOf(checkout.cache, checkout.repository);
    const reality = (side: Side): Reality =>
      new Reality(
        this.#shared,
        claimSlot(pool, `${options.sandbox ? "sandboxed " : ""}${options.forProposer ? PROPOSER_ROLES[side] : side}`),
      );
    this.realities = { old: first?.realities.old ?? reality("old"), new: reality("new") };
    this.#owned = first ? [this.realities.new] : Object.values(this.realities);
  }

  /** The tier in force, which rivals share. */
  get isolation(): Isolation {
    return this.#shared.isolation;
  }

  /** Undefined unless runs get servers or SQLite files of their own, which are new at each launch. */
  get services(): RealityOptions["services"] {
    return this.#shared.services;
  }

  get hasServices(): boolean {
    return this.services !== undefined;
  }

  get isSandboxed(): boolean {
    return this.#shared.sandbox !== undefined;
  }

  /** Switches to the portable tier for the rest of the trial. */
  usePortable(): void {
    this.#shared.isolation = "portable";
  }

  async prepare(installed: readonly Dependency[], redact: Redact): Promise<void> {
    const sides = this.#options.forProposer ? (["new"] as const) : SIDES;
    this.#findEnvironments();
    let earlier: Promise<void> | undefined;
    const verifySandbox = async (): Promise<void> =>
      this.#shared.sandbox?.verify(this.realities.new.slot, (test) => this.launch("new", test));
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
    const { root, state } = this.realities[side].slot;
    // The command may have built in any folder, since it can change to another.
    forgetBuildsSince(root, state.contents?.folders ?? [], sinceMs);
    await this.realities[side].restore(await this.#contentsOf(side, tree), this.isolation);
  }

  run(side: Side, tree: string, launch: Launch, isolation?: Isolation): Promise<RealityRun> {
    const prepare: Launch["prepare"] = (env) => {
      for (const folder of this.emptyFolders ?? []) makeFolder(this.realities[side].slot.root, folder, "give-up");
      return launch.prepare?.(env) ?? {};
    };
    const run = (): Promise<RealityRun> => this.#runProtected(side, tree, { ...launch, prepare }, isolation);
    return this.isSandboxed ? run() : inTurn(this.#checkout.objectStore.home, this.#options, run);
  }

  /**
   * A run that was kept from changing one of the user's outside environments starts again, with that one protected.
   * One that was kept from a daemon starts again at the reality's own path.
   */
  async #runProtected(side: Side, tree: string, launch: Launch, isolation?: Isolation): Promise<RealityRun> {
    const reality = this.realities[side];
    const { repository, cache } = this.#checkout;
    for (let restarts = 0; ; restarts++) {
      const run = await this.#inTier(isolation ?? this.isolation, async (tier) =>
        reality.run(await this.#contentsOf(side, tree), launch, tier),
      );
      const refused = takeRefusedEnvironments(reality.slot, repository.root, cache).filter(
        ({ source }) => !reality.protects(source),
      );
      const callsDaemon = takeDaemonCall(reality.slot);
      this.#shared.path.needsOwnPath ||= callsDaemon;
      if ((refused.length === 0 && !callsDaemon) || restarts === MOST_RESTARTS) return run;
      for (const environment of refused) this.#shared.environments.set(environment.source, environment);
    }
  }

  /** Runs one of Dojo's own commands on a side's own tree, without `setup`. */
  launch(side: Side, launch: Launch): Promise<BoundedRun> {
    return this.#inTier(this.isolation, async (tier) => {
      await this.realities[side].fill(await this.#contentsOf(side, this.#spec.inputs.cells[`${side}/${side}`]), tier);
      return this.realities[side].launch({ ...launch, leavesNoTrace: true });
    });
  }

  async close(): Promise<void> {
    const slots = this.#owned.map(({ slot }) => slot);
    const grown = this.installedFrom.size > 0 || slots.some(({ state }) => state.usedAt === 0);
    for (const { kept } of this.#owned) kept.discard();
    for (const slot of slots) slot.release(this.#options.keep ?? false);
    // A verdict is worth more than a tidy cache.
    await pruneCacheIfDue(this.#checkout.cache, grown).catch(() => undefined);
  }

  #findEnvironments(): void {
    const { repository, cache } = this.#checkout;
    const { environments, sandbox, setup = "" } = this.#shared;
    const lines = [commandLine(setup), ...this.#spec.resolved.lines];
    for (const environment of findOutsideEnvironments(repository.root, cache, lines)) {
      const { source } = environment;
      // Naming a folder must not open it to a sandboxed command.
      if (!environments.has(source) && (sandbox?.shows(source) ?? true)) environments.set(source, environment);
    }
  }

  async #inTier<T>(isolation: Isolation, run: (tier: Isolation) => Promise<T>): Promise<T> {
    this.ranPortable ||= isolation === "portable" && !this.#shared.sandbox;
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
    const tree = this.#spec.inputs.cells[`${side}/${side}`];
    const { usable, needs } = await planDependencies(this.#checkout, this.#spec, side, installed);
    this.dependencies[side] = usable;
    const arm = side === "old" ? ("baseline" as const) : ("candidate" as const);
    const installer = {
      options: this.#shared,
      reality: this.realities[side],
      redact,
      // Only a baseline's install leaves the sandbox.
      arm: this.#options.firstInstall === "confined" ? ("candidate" as const) : arm,
      onInstall: () => this.#options.onProgress?.({ activity: `installing the ${arm}'s own dependencies` }),
    };
    for (const need of needs) {
      const lockfile = need.lockfile.path;
      for (const path of need.manifests ?? [lockfile]) this.installedFrom.add(path);
      if (side === "old" && this.#shared.sandbox && this.#options.forAgent) {
        const message = `The baseline's ${lockfile} differs, but the sandbox cannot install it, so both arms used what you have installed.`;
        this.notices.push({ code: "dependencies-differ", message });
        if (!need.onlyRemoves)
          this.obstacles.set("not-installed", notInstalled(arm, lockfile, "the sandbox has no network"));
        continue;
      }
      // The candidate can share the baseline's install once it is there, and in a sandbox could not download its own.
      if (this.#shared.sandbox || this.#options.firstInstall) await baseline;
      try {
        this.dependencies[side] = await withOwnInstall(installer, await this.#contentsOf(side, tree), need);
      } catch (error) {
        if (!(error instanceof DojoError && error.code === "install_failed" && need.manifests)) throw error;
        this.notices.push({ code: "dependencies-differ", message: `${error.message}\n${error.hint}` });
        // A baseline loses nothing by a package that only the patch asks for.
        if (side === "new" || !need.onlyRemoves)
          this.obstacles.set("not-installed", notInstalled(arm, lockfile, "the install failed"));
        continue;
      }
      const message = `The ${arm} has its own install, since its ${lockfile} is not what your checkout has installed.`;
      this.notices.push({ code: "own-install", message });
    }
    await this.realities[side].fill(await this.#contentsOf(side, tree), this.isolation);
  }

  async #contentsOf(side: Side, tree: string): Promise<Contents> {
    const { baseline, candidate } = this.#spec.inputs;
    const { commit } = side === "old" ? baseline : candidate;
    const preparation = this.preparationFor?.(side, tree);
    return {
      tree,
      commit: await this.#commits.of(tree, commit),
      dependencies: this.dependencies[side],
      ...preparation,
      withheld: [...(preparation?.withheld ?? []), ...this.withheld],
    };
  }
}

function notInstalled(arm: string, path: string, cause: string): string {
  return `the ${arm} needs other dependencies than you have installed, by its ${path}, and ${cause}`;
}
