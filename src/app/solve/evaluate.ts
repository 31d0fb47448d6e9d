import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseTasks, type Task } from "../../config/tasks.ts";
import { mapCells, type Side, sourceOf } from "../../core/cells.ts";
import { DojoError, messageOf } from "../../core/errors.ts";
import type { Observation, TestState } from "../../core/evidence.ts";
import { textOf } from "../../core/files.ts";
import type { Arm, Verdict } from "../../core/result.ts";
import { isInScope } from "../../core/run-scope.ts";
import { type TestId, testId } from "../../core/test-id.ts";
import { count } from "../../core/words.ts";
import { confidenceOf } from "../../stats/e-value.ts";
import { freshSeed } from "../../stats/seeds.ts";
import { type RunOrder, runPairs } from "../../trial/run-pairs.ts";
import type { RunOptions } from "../../trial/spec.ts";
import { initialState, standings } from "../../verdict/trial-state.ts";
import { agentOf, checkSolve, type SolveRequest, solve } from "./solve.ts";

export interface EvalRequest {
  tasks: string;
  arms: Record<Side, { label: string; choices: Omit<SolveRequest, "task"> }>;
  repeat: number;
  seed: number | undefined;
}

export interface TaskScore {
  runs: number;
  solved: number;
  /** Runs in which an outside agent ended in an error, and changed nothing. */
  failed: number;
  tokens: number;
  solves: string[];
}

export interface Evaluation {
  verdict: Extract<Verdict, "improved" | "regressed" | "unchanged" | "inconclusive">;
  reason: string;
  confidence: number | null;
  pairs: number;
  seed: number;
  baseline: string;
  candidate: string;
  tasks: { name: string; baseline: TaskScore; candidate: TaskScore }[];
  gained: string[];
  lost: string[];
}

/** Each task is a test that an arm passes by solving it. Differences are selected and confirmed as in a trial. */
export async function evaluate(
  { tasks: path, arms, repeat, seed = freshSeed() }: EvalRequest,
  options: RunOptions,
): Promise<Evaluation> {
  const score = (): TaskScore => ({ runs: 0, solved: 0, failed: 0, tokens: 0, solves: [] });
  const tasks = (await checked(readTasks(resolve(options.cwd, path), path), arms, options)).map((task) => ({
    ...task,
    id: testId("test", `${task.name}.task`, task.name),
    old: score(),
    new: score(),
  }));
  const run = async ({ cell, scope, pair }: RunOrder): Promise<Observation> => {
    const [side, startedAt] = [sourceOf(cell), Date.now()];
    const tests = new Map<TestId, TestState>();
    for (const { id, name, task, choices, base, [side]: tally } of tasks.filter((each) => isInScope(each.id, scope))) {
      const onProgress = (): void => options.onProgress?.({ activity: `pair ${pair}, ${arms[side].label}: ${name}` });
      const result = await solve(
        { ...arms[side].choices, ...choices, task, base, learns: false },
        { ...options, onProgress },
      );
      if (result.stop === "interrupted")
        throw new DojoError("interrupted", "Interrupted.", "`dojo log --solves` lists the solves so far.");
      // A model that cannot be reached has not done worse at the task. An outside agent's exit code does not say why it failed.
      const failure = result.solved ? undefined : result.proposals.find(({ stop }) => stop === "failed");
      if (failure && agentOf(arms[side].choices) === null)
        throw new DojoError(
          "no_command",
          `${arms[side].label}, ${name}: ${failure.said}.`,
          `See \`dojo show ${result.id}\`.`,
        );
      Object.assign(tally, {
        runs: tally.runs + 1,
        solved: tally.solved + +result.solved,
        failed: tally.failed + +(result.stop === "failed"),
        tokens: tally.tokens + result.used.tokens,
        solves: [...tally.solves, result.id],
      });
      tests.set(id, result.solved ? "pass" : "fail");
    }
    return {
      succeeded: ![...tests.values()].includes("fail"),
      tests,
      scope,
      durationMs: Date.now() - startedAt,
      timedOut: false,
    };
  };
  // A task that neither arm solves tells nothing, and trying it again costs a great deal.
  const isUnsolved = (id: TestId): boolean =>
    tasks.some((task) => task.id === id && task.old.solved + task.new.solved === 0);
  const state = initialState({ cells: mapCells(sourceOf), testFiles: [], isKnownFailing: isUnsolved }, []);
  const deadline = Date.now() + (options.budgetMs ?? Number.POSITIVE_INFINITY);
  await runPairs([{ state, run }], {
    seed,
    firstPair: 0,
    repeat,
    timeoutMs: Number.POSITIVE_INFINITY,
    outOfBudget: () => Date.now() >= deadline,
  });

  const scores = tasks.flatMap((task) => [task.old, task.new]);
  if (scores.every(({ runs, failed }) => failed === runs))
    throw new DojoError(
      "no_command",
      "The agent failed in every solve, so nothing was compared.",
      `See \`dojo show ${scores[0]?.solves[0]}\`.`,
    );
  const { broken, fixed } = standings(state);
  const [lost = [], gained = []] = [broken, fixed].map(({ confirmed }) => confirmed.map(({ test }) => test.name));
  const rulings: [holds: boolean, Evaluation["verdict"], string, number?][] = [
    [lost.length > 0, "regressed", `${count(lost.length, "task")} solved less often by the candidate`, broken.e],
    [broken.open.length + fixed.open.length > 0, "inconclusive", "the two differ, but not yet beyond chance"],
    [gained.length > 0, "improved", `${count(gained.length, "task")} solved more often by the candidate`, fixed.e],
  ];
  const [, verdict, reason, e] = rulings.find(([holds]) => holds) ?? [true, "unchanged", "no task tells the two apart"];
  return {
    verdict,
    reason,
    confidence: e === undefined ? null : confidenceOf(e),
    pairs: state.pairs.length,
    seed,
    baseline: arms.old.label,
    candidate: arms.new.label,
    tasks: tasks.map(({ name, old, new: now }) => ({ name, baseline: old, candidate: now })),
    gained,
    lost,
  };
}

/** Every task is checked before the first is paid for, and both arms get the same files however long they take. */
async function checked(
  tasks: Task[],
  arms: EvalRequest["arms"],
  options: RunOptions,
): Promise<(Task & { base: Arm })[]> {
  const ready: (Task & { base: Arm })[] = [];
  for (const each of tasks) {
    const { name, task, choices } = each;
    const onProgress = (): void => options.onProgress?.({ activity: `checking ${name}` });
    const base = await checkSolve({ ...arms.new.choices, ...choices, task }, { ...options, onProgress }).catch(
      (error: unknown) => {
        throw error instanceof DojoError && error.code !== "usage"
          ? new DojoError(error.code, `${name}: ${error.message}`, error.hint)
          : error;
      },
    );
    if (ready.length === 0) await checkSolve({ ...arms.old.choices, ...choices, task, base }, options);
    ready.push({ ...each, base });
  }
  return ready;
}

function readTasks(path: string, shown: string): Task[] {
  let text: string;
  try {
    text = textOf(readFileSync(path));
  } catch (error) {
    throw new DojoError(
      "usage",
      `${shown} cannot be read: ${messageOf(error)}.`,
      "Give a TOML file with a [[task]] table for each task.",
    );
  }
  return parseTasks(text, shown);
}
