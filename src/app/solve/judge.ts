import type { Judged } from "../../agent/ports.ts";
import { DojoError } from "../../core/errors.ts";
import type { TrialResult } from "../../core/result.ts";
import type { SolveSpec } from "../../core/solve.ts";
import { listSome } from "../../core/words.ts";
import { EXCERPT_LINES, excerptOf } from "../../report/excerpt.ts";
import { headlineOf, quotesOf, testListsOf } from "../../report/trial-text.ts";
import { freshSeed } from "../../stats/seeds.ts";
import type { Store } from "../../store/open.ts";
import { runsOfTrial } from "../../store/runs.ts";
import { armsOf } from "../../trial/arms.ts";
import { buildSpec, type SpecOptions } from "../../trial/build-spec.ts";
import { runSpecs } from "../../trial/run.ts";
import type { RunOptions, TrialSpec, TrialSpecs } from "../../trial/spec.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { guardBuild, guardTrial } from "../agent-trial.ts";

const MOST_TESTS_NAMED = 10;
const MOST_LOG_LINES = 50;
/** A patch can cause these, so they end only its own trial. */
const PATCH_FAULTS = new Set(["guarded", "install_failed", "no_tests", "submodule", "unsupported"]);

export function specOptionsOf(
  { task, command, folder, chaos, metric, repeat, timeoutMs, sandbox, ignoreExisting }: SolveSpec,
  rivals: number,
): SpecOptions {
  return {
    task,
    command,
    chaos,
    metric,
    repeat,
    timeoutMs,
    sandbox,
    ignoreExisting,
    rivals,
    seed: freshSeed(),
    foundTests: [],
    ...(command !== undefined && { folder }),
  };
}

/** Trials some patches in fresh realities, as rivals. */
export async function judgeTrees(
  checkout: Checkout,
  solveSpec: SolveSpec,
  options: RunOptions,
  proposed: readonly { actor: string; tree: string }[],
  tried: number,
): Promise<Judged[]> {
  const { base } = solveSpec;
  const run = async (foundTests: string[]): Promise<[TrialSpec, TrialResult][]> => {
    const specOptions = { ...specOptionsOf(solveSpec, tried), foundTests };
    const specs: TrialSpec[] = [];
    for (const { actor, tree } of proposed) {
      const trial = await buildSpec(
        checkout,
        await armsOf(checkout, base, { label: `proposal ${actor}`, tree, commit: base.commit }),
        specOptions,
      );
      // The command is the user's own, so only what the patch has changed of it is guarded.
      await guardTrial(checkout, { ...trial, uncommitted: [], fixtures: undefined }, {});
      specs.push(trial);
    }
    const best = await runSpecs({ ...checkout, startedAt: new Date() }, specs as TrialSpecs, {
      ...options,
      budgetMs: undefined,
      vetBuild: guardBuild,
    });
    const results = best.candidates ?? [best];
    const uncrossed = results.flatMap((each) => each.uncrossed);
    if (uncrossed.length > 0 && foundTests.length === 0) return run(uncrossed);
    return specs.map((trial) => [
      trial,
      results.find(({ candidate }) => candidate.tree === trial.inputs.candidate.tree) ?? best,
    ]);
  };
  try {
    return (await run([])).map(([trial, result]) => judgedOf(checkout, trial, result, solveSpec));
  } catch (error) {
    if (!(error instanceof DojoError) || !PATCH_FAULTS.has(error.code)) throw error;
    if (proposed.length === 1)
      return [
        { trial: null, verdict: null, outcome: "lost", feedback: `The patch could not be tested. ${error.message}` },
      ];
    const alone: Judged[] = [];
    for (const each of proposed) alone.push(...(await judgeTrees(checkout, solveSpec, options, [each], tried)));
    return alone;
  }
}

function judgedOf({ store }: Checkout, { diff }: TrialSpec, result: TrialResult, { require }: SolveSpec): Judged {
  const { id, verdict, tests } = result;
  const settings = diff.files.map(({ path }) => path).filter((path) => path.startsWith(".hardknock/"));
  const doubt =
    verdict !== require
      ? undefined
      : settings.length > 0
        ? `But it changes ${listSome(settings)}, so a person must decide.`
        : tests.removed.length > 0
          ? "But it removes or renames tests, so a person must decide."
          : undefined;
  const lists = testListsOf(result, MOST_TESTS_NAMED).map(
    ({ label, shown }) => `${label}: ${shown.map(({ name, file }) => (file ? `${name} (${file})` : name)).join("; ")}`,
  );
  const outcome = verdict === require && !doubt ? "won" : doubt || verdict === "review" ? "held" : "lost";
  const quotes =
    outcome === "won"
      ? []
      : [...quotesOf(result), ...moreOfLog(store, result)].map(({ title, text }) => `${title}:\n${text}`);
  return {
    trial: id,
    verdict,
    outcome,
    feedback: [`${verdict}: ${headlineOf(result)}${doubt ? `. ${doubt}` : ""}`, ...lists, ...quotes].join("\n"),
  };
}

/** A person can open the log where an excerpt breaks off. A proposer cannot. */
function moreOfLog(store: Store, { id, excerpt }: TrialResult): { title: string; text: string }[] {
  if (!excerpt || excerpt.text.split("\n").length < EXCERPT_LINES) return [];
  const log = runsOfTrial(store, id).findLast((run) => run.cell === excerpt.cell && !run.passed && run.log)?.log;
  return log ? [{ title: "more of that log", text: excerptOf(log, { most: MOST_LOG_LINES }) }] : [];
}
