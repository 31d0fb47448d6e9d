import { DojoError } from "../../core/errors.ts";
import { type Observation, WHOLE_COMMAND } from "../../core/evidence.ts";
import { nameOf } from "../../core/paths.ts";
import type { TestLists, TrialResult, Verdict } from "../../core/result.ts";
import { type Hunk, hunksBetween, treeWith } from "../../git/hunks.ts";
import { worktreeOf } from "../../git/worktrees.ts";
import { shortId } from "../../report/paint.ts";
import { commandLine } from "../../shell/quote.ts";
import { namedOrLatestTrial } from "../../store/trials.ts";
import { armsOf } from "../../trial/arms.ts";
import { buildSpec } from "../../trial/build-spec.ts";
import { Executor } from "../../trial/executor.ts";
import { experiment, withLaboratories } from "../../trial/experiment.ts";
import { observeTree } from "../../trial/observe.ts";
import { idOf } from "../../trial/outcome.ts";
import type { TrialSpec } from "../../trial/spec.ts";
import { scopeOf, timeoutAfter } from "../../verdict/plan.ts";
import { failuresIn, stateIn } from "../../verdict/test-states.ts";
import { type Checkout, withCheckout } from "../../workspace/checkout.ts";
import { realStore } from "../../workspace/workspace.ts";
import { patchBetween, readablePatch } from "../patches.ts";
import { type ReplayRequest, reopen } from "../replay.ts";
import { minimize } from "./minimize.ts";

/** Every subset runs with the candidate's dependencies, so no run could tell whether these are needed. */
const ALWAYS_KEPT = /^(?:package\.json|pyproject\.toml|requirements.*\.txt|.*[.-]lock(?:\.json|\.yaml)?|go\.sum)$/;

const DECIDED_BY: Partial<Record<Verdict, keyof TestLists>> = {
  improved: "fixed",
  partial: "fixed",
  regressed: "broken",
};

export interface HunkPlace {
  file: string;
  /** Its first line in the candidate, or null for a whole file. */
  line: number | null;
}

export interface Reduction {
  of: string;
  hunks: number;
  kept: HunkPlace[];
  /** Source hunks without which every test does as it does with them. */
  unnoticed: HunkPlace[];
  /** Against the baseline, with the change to the tests. */
  patch: Buffer;
  /** The same with its secrets masked. */
  readable: string;
  /** The reduced patch's own trial. */
  trial: TrialResult;
  /** That trial ended as the original did. */
  confirmed: boolean;
}

/** Finds the fewest source hunks that keep a trial's improvement or cause its regression, and trials them afresh. */
export function reduceTrial(request: ReplayRequest & { onlyIfSmaller?: boolean }): Promise<Reduction> {
  return withCheckout(request.cwd, async (checkout) => {
    const original = namedOrLatestTrial(realStore(checkout), request.id, worktreeOf(checkout.repository));
    const { result } = original;
    const list = result && DECIDED_BY[result.verdict];
    const decisive = result && list ? result.tests[list] : [];
    if (result === undefined || decisive.length === 0 || result.contest) {
      const hint = "Reduce a trial in which tests were fixed or broken.";
      throw new DojoError(
        "irreducible",
        `Trial ${original.id} is ${result?.verdict ?? "unfinished"}, with no test to reduce it by.`,
        hint,
      );
    }
    const trial = await reopen(checkout, original, request);
    const { cells, baseline, candidate } = trial.question;
    const hunks = await hunksBetween(checkout.objectStore, cells["old/new"], cells["new/new"]);
    const { kept, unnoticed } = await search(
      checkout,
      trial,
      request,
      hunks,
      decisive.map((test) => idOf(test, commandLine(result.command))),
      result.verdict === "regressed",
    );

    const tree = await treeWith(checkout.objectStore, checkout.reader, cells["old/new"], kept);
    const arms = await armsOf(checkout, baseline, {
      ...candidate,
      label: `reduction of ${shortId(original.id)}`,
      tree,
    });
    const reduced = await buildSpec(checkout, arms, {
      ...trial.question,
      metric: undefined,
      chaos: trial.question.chaos?.fixtures,
      rivals: 1,
      foundTests: trial.question.testFiles.filter((path) => !hunks.some(({ change }) => change.path === path)),
    });
    const retrial =
      request.onlyIfSmaller && kept.length === hunks.length ? result : await experiment(checkout, [reduced], request);
    const placeOf = ({ change, spans }: Hunk): HunkPlace => ({
      file: change.path,
      line: spans ? spans.new.start + 1 : null,
    });
    const patch = await patchBetween(checkout.objectStore, baseline.tree, tree);
    return {
      of: original.id,
      hunks: hunks.length,
      kept: kept.map(placeOf),
      unnoticed: unnoticed.map(placeOf),
      patch,
      readable: await readablePatch(checkout.store, checkout.objectStore, patch),
      trial: retrial,
      confirmed: retrial.verdict === result.verdict,
    };
  });
}

function search(
  checkout: Checkout,
  trial: TrialSpec,
  request: ReplayRequest,
  hunks: Hunk[],
  decisive: string[],
  regressed: boolean,
): Promise<{ kept: Hunk[]; unnoticed: Hunk[] }> {
  return withLaboratories(checkout, [trial], request, async ([{ realityPair }], _, redact) => {
    const executor = new Executor(trial, realityPair, checkout.repository.root, redact);
    const free = hunks.filter(({ change }) => !ALWAYS_KEPT.test(nameOf(change.path)));
    const including = (subset: Hunk[]): Hunk[] => without(hunks, without(free, subset));
    let { timeoutMs } = trial.question;
    const run = async (subset: Hunk[], scope?: Set<string>): Promise<Observation> => {
      request.onProgress?.({ activity: `trying ${subset.length} of ${free.length} hunks` });
      const tree = await treeWith(
        checkout.objectStore,
        checkout.reader,
        trial.question.cells["old/new"],
        including(subset),
      );
      const execution = { side: "new", tree, pairSeed: trial.question.seed, timeoutMs } as const;
      return (await observeTree({ trial, realityPair, executor, redact }, execution, scope)).observation;
    };

    const full = await run(free);
    // Half a patch may hang.
    if (!full.timedOut) timeoutMs = Math.min(timeoutMs, timeoutAfter(full.durationMs));
    if (decisive.some((test) => (stateIn(full, test) === "pass") === regressed)) {
      throw new DojoError(
        "irreducible",
        "The whole patch no longer does what that trial found.",
        "Run `dojo replay` to see what has changed.",
      );
    }
    const agreesOn = (tests: Iterable<string>, other: Observation): boolean =>
      [...tests].every((test) => stateIn(other, test) === stateIn(full, test));
    const agreesWholly = async (subset: Hunk[]): Promise<boolean> => {
      const other = await run(subset);
      return agreesOn([WHOLE_COMMAND, ...full.tests.keys(), ...failuresIn(other)], other);
    };
    // A test that fails only among the others needs whole runs.
    const narrow = scopeOf(decisive);
    const scope = narrow && agreesOn(decisive, await run(free, narrow)) ? narrow : undefined;
    const keepsEffect = async (subset: Hunk[]): Promise<boolean> => agreesOn(decisive, await run(subset, scope));

    let kept = await minimize(free, keepsEffect);
    if (!regressed && kept.length < free.length && !(await agreesWholly(kept))) {
      kept = await minimize(free, async (subset) => (await keepsEffect(subset)) && agreesWholly(subset));
    }
    // The cause of a regression is kept without the hunks that other tests need.
    const rest = without(free, kept);
    const agreesWith = (more: Hunk[]): Promise<boolean> => agreesWholly([...kept, ...more]);
    const needed = regressed && rest.length > 0 && !(await agreesWith([])) ? await minimize(rest, agreesWith) : [];
    return { kept: including(kept), unnoticed: without(rest, needed) };
  });
}

function without(hunks: readonly Hunk[], dropped: readonly Hunk[]): Hunk[] {
  const gone = new Set(dropped);
  return hunks.filter((hunk) => !gone.has(hunk));
}
