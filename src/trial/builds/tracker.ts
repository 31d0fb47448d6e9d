import { existsSync } from "node:fs";
import { join } from "node:path";
import { SIDES, type Side } from "../../core/cells.ts";
import { remove } from "../../core/files.ts";
import { folderOf } from "../../core/paths.ts";
import type { Isolation } from "../../core/result.ts";
import { type Build, stemOf } from "../../ecosystems/builds.ts";
import type { BoundedRun } from "../../process/bounded.ts";
import type { Contents, Reality } from "../../reality/reality.ts";
import { makeFolder } from "../../reality/scan.ts";
import type { PreparedTrial } from "../context.ts";
import type { RunOutcome } from "../run-request.ts";
import type { Decisions } from "./decide.ts";
import { missedBuilds } from "./missed.ts";
import { OutputCopy } from "./output-copy.ts";
import type { BuildPlan } from "./plan.ts";
import { BuiltFiles, type FailedBuild, runBuilds } from "./run-builds.ts";

/** A failed build is no matter of chance, so one repeat confirms it. */
const MOST_ATTEMPTS = 2;
const COMPILED = /\.(?:[cm]?[jt]sx?|map|tsbuildinfo|py|so|node|wasm|o|a)$|(?:^|\/)[^./]+$/;

/** Which builds a trial's runs have shown to be needed, and what each reality gets because of that. */
export class BuildTracker {
  /** By tree. */
  readonly failures = new Map<string, FailedBuild[]>();
  /** The sides on which tests loaded or missed output that no known command makes. */
  readonly unbuilt = new Map<Build, Set<Side>>();
  readonly #copies = new Map<string, Map<Build, OutputCopy>>();
  readonly #built = new Map<string, BuiltFiles>();
  readonly #judged = new Set<string>();
  /** Builds of output that the user has never made, and without which some tests pass. */
  readonly #dispensable = new Set<Build>();
  readonly #abandoned = new Set<Build>();

  constructor(
    private readonly trial: PreparedTrial,
    private readonly plan: BuildPlan,
    readonly decisions: Decisions,
  ) {}

  buildsOf(side: Side): Build[] {
    return this.plan.builds.filter((build) => this.decisions.needed.has(build) && build.command[side] !== undefined);
  }

  /** A crossed cell takes what was built for its source's own cell, so that one must come first. */
  mustBuildOwnTreeFirst(side: Side, tree: string): boolean {
    return (
      this.#sourceTreeOf(side, tree) !== tree &&
      this.buildsOf(side).length > 0 &&
      !this.#copies.has(this.#keyOf(side, this.#sourceTreeOf(side, tree)))
    );
  }

  preparationFor(side: Side, tree: string): Pick<Contents, "withheld" | "preparation"> {
    const builds = this.buildsOf(side);
    const copied = [...this.decisions.copied].filter((build) => !builds.includes(build));
    if (builds.length + copied.length === 0) return {};
    return {
      withheld: [...this.decisions.copied, ...builds.filter(({ isIncremental }) => !isIncremental)]
        .flatMap(({ outputs }) => outputs)
        .concat(builds.flatMap(({ records = [] }) => records)),
      preparation: {
        key: this.#keyOf(side, tree),
        run: (reality, isolation) => this.#prepare(reality, isolation, side, tree, { builds, copied }),
      },
    };
  }

  /** Returns true if the run met or missed output that will now be built, and must be made again. */
  async review(side: Side, tree: string, outcome: RunOutcome): Promise<boolean> {
    const { needed, byCommand, trustsRewrites } = this.decisions;
    const before = needed.size;
    const wanted: Build[] = [];
    for (const [build, copy] of this.#copies.get(this.#keyOf(side, tree)) ?? []) {
      if (byCommand.has(build)) continue;
      if (trustsRewrites && copy.isRewritten) byCommand.add(build);
      else if (this.#isLoaded(build, copy, side)) wanted.push(build);
    }
    const open = this.plan.builds.filter(
      (build) => !needed.has(build) && !byCommand.has(build) && !this.#abandoned.has(build),
    );
    const isFirst = !this.#judged.has(tree) && this.#sourceTreeOf(side, tree) === tree;
    this.#judged.add(tree);
    wanted.push(
      ...(await missedBuilds(this.trial, { builds: open, facts: this.plan.facts }, { side, outcome, isFirst })),
    );
    const somePass = [...outcome.observation.tests].some(([{ kind }, state]) => kind === "test" && state === "pass");
    for (const build of wanted) {
      if (somePass && build.outputs.length === 0 && !build.isOptional) this.#dispensable.add(build);
      if (build.command[side] !== undefined && !needed.has(build)) this.decisions.need(build);
      else this.unbuilt.set(build, (this.unbuilt.get(build) ?? new Set<Side>()).add(side));
    }
    // A build may have failed for want of another.
    if (needed.size > before) this.failures.clear();
    return needed.size > before;
  }

  /** Gives up such a build if it fails on the baseline. The tests that need it then fail on both sides, as they do by hand. */
  abandonsBuild(side: Side, tree: string): boolean {
    const [failure] = this.failures.get(tree) ?? [];
    if (side === "new" || failure === undefined || !this.#dispensable.has(failure.build)) return false;
    this.#abandoned.add(failure.build);
    this.decisions.needed.delete(failure.build);
    this.failures.clear();
    return true;
  }

  #isLoaded(build: Build, copy: OutputCopy, side: Side): boolean {
    const read = copy.filesRead;
    if (read.length === 0) return false;
    if (build.isGuess) return !this.decisions.needed.has(build);
    const stems = new Set(build.sources.map(stemOf));
    if (read.some((file) => stems.has(stemOf(file))) || (build.isIncremental && build.command[side])) return true;
    // What the build left out, or what lies beside source that the tests load directly, comes from something else.
    return build.command[side] === undefined ? !copy.areSourcesRead : !this.decisions.needed.has(build);
  }

  async #prepare(
    reality: Reality,
    isolation: Isolation,
    side: Side,
    tree: string,
    { builds, copied }: Record<"builds" | "copied", Build[]>,
  ): Promise<BoundedRun | undefined> {
    const failures = this.failures.get(tree) ?? [];
    if (failures.length >= MOST_ATTEMPTS) return failures[0]?.run;
    const { root } = reality.slot;
    const copies = new Map<Build, OutputCopy>();
    this.#copies.set(this.#keyOf(side, tree), copies);
    const copy = (build: Build, outputs: string[]): OutputCopy => {
      const made = new OutputCopy(
        this.trial.context,
        reality.slot,
        { ...build, outputs },
        this.decisions.orphans(build, side),
      );
      if (build.command[side] === undefined) made.alsoWatch(build.sources);
      copies.set(build, made);
      return made;
    };
    for (const build of copied) copy(build, build.outputs);
    if (builds.length === 0) return undefined;

    for (const build of builds) {
      if (!build.isIncremental) for (const path of build.outputs) removeIn(root, path);
      else if (this.decisions.copied.has(build)) copy(build, build.outputs).backdate();
    }
    const failure = await this.#build(reality, isolation, side, tree, builds);
    if (failure !== undefined) {
      this.failures.set(tree, [...failures, failure]);
      return failure.run;
    }
    this.failures.delete(tree);
    for (const build of builds) {
      const isMissing = (path: string): boolean => !existsSync(join(root, path));
      // Another script may put styles or images in the same folder. Missing code is that of the other arm.
      const assets = (path: string): string[] =>
        this.plan.facts.filesIn(path).filter((file) => !COMPILED.test(file) && isMissing(file));
      const unmade = build.outputs.flatMap((path) => (isMissing(path) ? [path] : assets(path)));
      if (copies.get(build)?.isRewritten) copies.delete(build);
      else if (unmade.length > 0 && !build.isIncremental) copy(build, unmade);
    }
    return undefined;
  }

  async #build(
    reality: Reality,
    isolation: Isolation,
    side: Side,
    tree: string,
    builds: Build[],
  ): Promise<FailedBuild | undefined> {
    const { spec, context } = this.trial;
    const key = `${isolation} ${reality.writableFolders} ${this.#keyOf(side, this.#sourceTreeOf(side, tree))}`;
    const built = this.#built.get(key) ?? new BuiltFiles(reality);
    this.#built.set(key, built);
    if (built.isKept) return built.restore().then(() => undefined);
    const arm = side === "old" ? "baseline" : "candidate";
    for (const { command, folder } of side === "new" ? builds : [])
      await context.options.vetBuild?.(context.checkout, spec, { command: command.new ?? "", folder });
    context.options.onProgress?.({ activity: `building the ${arm}` });
    const run = (): Promise<FailedBuild | undefined> => runBuilds(reality, side, builds, spec.inputs.timeoutMs);
    const failure = await built.record(spec.inputs.testFiles, run);
    context.options.onProgress?.({ activity: `testing the ${arm}` });
    return failure;
  }

  #sourceTreeOf(side: Side, tree: string): string {
    const { cells } = this.trial.spec.inputs;
    return SIDES.some((tests) => cells[`${side}/${tests}`] === tree) ? cells[`${side}/${side}`] : tree;
  }

  #keyOf(side: Side, tree: string): string {
    return `${this.trial.spec.inputs.candidate.tree} ${side} ${tree} ${this.decisions.needed.size}`;
  }
}

/** Never through a link, which could lead out of the reality. */
function removeIn(root: string, path: string): void {
  if (makeFolder(root, folderOf(path), "give-up")) remove(join(root, path));
}
