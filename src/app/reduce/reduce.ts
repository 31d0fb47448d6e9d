import { DojoError } from "../../core/errors.ts";
import type { Observation } from "../../core/evidence.ts";
import type { TestLists, TrialResult, Verdict } from "../../core/result.ts";
import { type RunScope, scopeOfTests } from "../../core/run-scope.ts";
import { type TestId, WHOLE_COMMAND } from "../../core/test-id.ts";
import { isDependencyFile } from "../../ecosystems/index.ts";
import { type Hunk, hunksBetween, treeWith } from "../../git/hunks.ts";
import { worktreeOf } from "../../git/worktrees.ts";
import { shortId } from "../../report/paint.ts";
import { commandLine } from "../../shell/quote.ts";
import { namedOrLatestTrial } from "../../store/trials.ts";
import { armsOf } from "../../trial/arms.ts";
import { buildSpec } from "../../trial/build-spec.ts";
import { withContexts } from "../../trial/context.ts";
import { runSpecs } from "../../trial/run.ts";
import type { TrialSpec } from "../../trial/spec.ts";
import { runFor } from "../../trial/stages/index.ts";
import { timeoutAfter } from "../../verdict/plan.ts";
import { idsOf } from "../../verdict/test-names.ts";
import { failuresIn, stateIn } from "../../verdict/test-states.ts";
import { type Checkout, withCheckout } from "../../workspace/checkout.ts";
import { realStore } from "../../workspace/workspace.ts";
import { patchBetween, readablePatch } from "../patches.ts";
import { type ReplayRequest, reopen } from "../replay.ts";
import { minimize } from "./minimize.ts";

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
    const spec = await reopen(checkout, original, request);
    const { cells, baseline, candidate } = spec.inputs;
    const hunks = await hunksBetween(checkout.objectStore, cells["old/new"], cells["new/new"]);
    const { kept, unnoticed } = await search(
      checkout,
      spec,
      request,
      hunks,
      decisive.map((test) => idsOf(test, commandLine(result.command))),
      result.verdict === "regressed",
    );

    const tree = await treeWith(checkout.objectStore, checkout.reader, cells["old/new"], kept);
    const arms = await armsOf(checkout, baseline, {
      ...candidate,
      label: `reduction of ${shortId(original.id)}`,
      tree,
    });
    const reduced = await buildSpec(checkout, arms, {
      ...spec.inputs,
      metric: undefined,
      chaos: spec.inputs.chaos?.fixtures,
      rivals: 1,
      foundTests: spec.inputs.testFiles.filter((path) => !hunks.some(({ change }) => change.path === path)),
    });
    const retrial =
      request.onlyIfSmaller && kept.length === hunks.length ? result : await runSpecs(checkout, [reduced], request);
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
  spec: TrialSpec,
  request: ReplayRequest,
  hunks: Hunk[],
  decisiveTests: TestId[][],
  regressed: boolean,
): Promise<{ kept: Hunk[]; unnoticed: Hunk[] }> {
  return withContexts(checkout, [spec], request, async ([prepared]) => {
    const runTree = await runFor(prepared);
    const decisive = decisiveTests.flat();
    // Every subset runs with the candidate's dependencies, so no run could tell whether their files are needed.
    const free = hunks.filter(({ change }) => !isDependencyFile(change.path));
    const including = (subset: Hunk[]): Hunk[] => without(hunks, without(free, subset));
    let { timeoutMs } = spec.inputs;
    const run = async (subset: Hunk[], scope?: RunScope): Promise<Observation> => {
      request.onProgress?.({ activity: `trying ${subset.length} of ${free.length} hunks` });
      const tree = await treeWith(
        checkout.objectStore,
        checkout.reader,
        spec.inputs.cells["old/new"],
        including(subset),
      );
      return (await runTree({ side: "new", tree, pairSeed: spec.inputs.seed, timeoutMs, scope })).observation;
    };

    const full = await run(free);
    // Half a patch may hang.
    if (!full.timedOut) timeoutMs = Math.min(timeoutMs, timeoutAfter(full.durationMs));
    if (decisiveTests.some((ids) => ids.some((test) => stateIn(full, test) === "pass") === regressed)) {
      throw new DojoError(
        "irreducible",
        "The whole patch no longer does what that trial found.",
        "Run `dojo replay` to see what has changed.",
      );
    }
    const agreesOn = (tests: Iterable<TestId>, other: Observation): boolean =>
      [...tests].every((test) => stateIn(other, test) === stateIn(full, test));
    const agreesWholly = async (subset: Hunk[]): Promise<boolean> => {
      const other = await run(subset);
      return agreesOn([WHOLE_COMMAND, ...full.tests.keys(), ...failuresIn(other)], other);
    };
    // A test that fails only among the others needs whole runs.
    const narrow = scopeOfTests(decisive);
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
