import type { FailedAttempt } from "../../agent/brief.ts";
import { longest, sharedSteps, workingSteps } from "../../agent/recurring-steps.ts";
import { proposalsIn } from "../../agent/trace.ts";
import { shortDigest } from "../../core/digest.ts";
import { DojoError } from "../../core/errors.ts";
import type { TrialResult } from "../../core/result.ts";
import type { Proposal, SolveResult, SolveSpec } from "../../core/solve.ts";
import { wordsIn } from "../../lesson/signature.ts";
import { commandLine } from "../../shell/quote.ts";
import { recentSolves, type StoredSolve, solvesOfTask, stepsOf } from "../../store/solves.ts";
import type { RunOptions } from "../../trial/spec.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { addLessonFromTrial } from "../manage-lessons/add.ts";
import { proposeLesson } from "../manage-lessons/propose.ts";
import { patchBetween, readablePatch } from "../patches.ts";
import { reduceTrial } from "../reduce/reduce.ts";

const SOLVES_RECALLED = 20;
const LONGEST_INSIGHT = 300;

type AfterWin = Pick<SolveResult, "trial" | "unreduced" | "lesson" | "skill" | "notices">;

/** The failed approaches of earlier solves of this task, oldest first. */
export async function rememberedFailures(
  { store, objectStore }: Checkout,
  { id: own, solveSpec: { task, require } }: Pick<StoredSolve, "id" | "solveSpec">,
): Promise<FailedAttempt[]> {
  const failures = new Map<string, FailedAttempt>();
  for (const { id, solveSpec } of solvesOfTask(store, task, SOLVES_RECALLED).reverse()) {
    if (id === own) continue;
    for (const { tree, outcome, verdict, feedback } of proposalsIn(stepsOf(store, id), solveSpec.base.tree)) {
      // What lost then may be just what is asked for now.
      const hasFailed = outcome === "held" || (outcome === "lost" && verdict !== require);
      const bytes =
        tree && hasFailed && (await patchBetween(objectStore, solveSpec.base.tree, tree).catch(() => undefined));
      const patch = bytes && (await readablePatch(store, objectStore, bytes));
      if (patch) failures.set(patch, { patch, feedback });
    }
  }
  return [...failures.values()];
}

/** Shrinks a win, and learns from it. None of that may cost the win itself. */
export async function afterWin(
  checkout: Checkout,
  id: string,
  solveSpec: SolveSpec,
  winner: Proposal,
  won: TrialResult,
  options: RunOptions,
): Promise<AfterWin> {
  const notices: string[] = [];
  const attempt = <T>(what: string, work: Promise<T>): Promise<T | undefined> =>
    work.catch((error: unknown) => {
      if (!(error instanceof DojoError)) throw error;
      notices.push(`${what}: ${error.message}`);
      return undefined;
    });
  const { cwd } = options;
  const by = {
    kind: "agent",
    name: (solveSpec.agent?.split(" ")[0] ?? solveSpec.model.name ?? "solve").replace(/.*\//, "").slice(0, 100),
  } as const;
  const isFix = won.verdict === "improved" && won.tests.fixed.length > 0;

  const reduction =
    isFix && won.metric === null
      ? await attempt("The patch was not reduced", reduceTrial({ ...options, id: won.id, onlyIfSmaller: true }))
      : undefined;
  const trial = reduction?.confirmed ? reduction.trial : won;
  const said = solveSpec.agent === null && winner.stop === "done" ? winner.said.trim().split("\n")[0] : "";
  const insight = [solveSpec.task, said].filter(Boolean).join(": ").slice(0, LONGEST_INSIGHT);
  const lesson =
    isFix && !won.newCode
      ? await attempt(
          "No lesson was made",
          addLessonFromTrial({ insight, trial: trial.id, unapplied: true }, { cwd, by, checkIsPersons: true }),
        )
      : undefined;

  const check = commandLine(won.command);
  const own = workingSteps(stepsOf(checkout.store, id), winner.actor, check);
  const earlier = (own.length < 2 ? [] : recentSolves(checkout.store, SOLVES_RECALLED)).flatMap((solve) => {
    const actor =
      solve.id === id || !solve.solveSpec.learns
        ? undefined
        : solve.result?.proposals.find(({ outcome }) => outcome === "won")?.actor;
    return actor ? [sharedSteps(own, workingSteps(stepsOf(checkout.store, solve.id), actor, check))] : [];
  });
  const steps = longest(earlier);
  const name = [
    ...wordsIn(steps.join(" "))
      .filter((word) => /^[a-z0-9]{1,12}$/.test(word))
      .slice(0, 4),
    shortDigest(steps.join()).slice(0, 4),
  ].join("-");
  const draft = { insight: "These steps recurred in solves that won.", skill: name, steps, check };
  const skill =
    steps.length >= 2
      ? await attempt("No skill was made", proposeLesson(checkout.repository.root, draft, by))
      : undefined;
  const brief = (each: { id: string; status: string } | undefined) =>
    each ? { id: each.id, status: each.status } : null;
  return { trial, unreduced: trial.id === won.id ? null : won.id, lesson: brief(lesson), skill: brief(skill), notices };
}
