import { formatDuration } from "../core/duration.ts";
import { parseObject } from "../core/json.ts";
import { lessonLabel } from "../core/lesson.ts";
import { type Proposal, type SolveResult, STOP_REASONS, type Step } from "../core/solve.ts";
import { count } from "../core/words.ts";
import { harmless, oneLine, type Paint, shortId } from "./paint.ts";
import { commandRows, type Row, renderRows, renderTrial } from "./trial.ts";

const MOST_STEPS = 60;
const LONGEST_LINE = 110;

export function renderSolve(
  result: SolveResult & { running?: boolean },
  paint: Paint,
  stepLines: string[] = [],
): string {
  const { id, task, solved, stop, reason, trial, proposals, used, lesson, skill, unreduced, notices } = result;
  const headline = paint("bold", paint(solved ? "green" : "yellow", describeOutcome({ solved, stop })));
  const rows: Row[] = [
    ["task", task.slice(0, 300)],
    ...proposals.map((proposal): Row => [`proposal ${proposal.actor}`, describeProposal(proposal)]),
    ...commandRows({
      reduced: unreduced && `from the whole patch of trial ${shortId(unreduced)}`,
      lesson: lesson && `${lessonLabel(lesson.id)}, ${lesson.status}`,
      skill: skill && `${lessonLabel(skill.id)}, ${skill.status}`,
      proposing: describeSpending(used),
      solve: shortId(id),
    }),
    ...notices.map((text): Row => ["note", text]),
    ...commandRows({ next: result.running ? null : nextOf(result) }),
  ];
  const indented = (lines: string[]): string => lines.map((line) => `  ${line}`).join("\n");
  const blocks = [
    `${headline}  ${oneLine(reason).slice(0, 600)}`,
    indented(stepLines),
    solved && trial && indented(renderTrial({ ...trial, task: undefined }, paint, []).split("\n")),
    indented(renderRows(rows, paint)),
  ];
  return blocks.filter(Boolean).join("\n\n").replace(/^ +$/gm, "");
}

export function describeOutcome({ solved, stop }: Pick<SolveResult, "solved" | "stop">): string {
  return solved ? "solved" : stop === null ? "unfinished" : "not solved";
}

export function describeSpending({ timeMs, turns, tokens }: SolveResult["used"]): string {
  const byModel = turns > 0 ? [count(turns, "turn"), `${tokens.toLocaleString("en")} tokens`] : [];
  return [formatDuration(timeMs), ...byModel].join(", ");
}

/** A line for each step, or with `whole` all that each holds. */
export function renderSteps(steps: readonly Step[], paint: Paint, whole: boolean): string[] {
  const lines = steps.flatMap((step) => {
    const [title, body = ""] = describeStep(step) ?? [];
    if (title === undefined) return [];
    const line = `${paint("dim", step.actor.padEnd(5))} ${paint(step.type === "error" || (step.type === "tool" && step.failed) ? "red" : "cyan", oneLine(title))}`;
    return whole
      ? [
          line,
          ...harmless(body)
            .trimEnd()
            .split("\n")
            .map((each) => `      ${paint("dim", "|")} ${each}`),
        ]
      : [`${line}  ${oneLine(body.slice(0, 2 * LONGEST_LINE)).slice(0, LONGEST_LINE)}`];
  });
  const hidden = whole ? 0 : lines.length - MOST_STEPS;
  return hidden > 0
    ? lines.toSpliced(MOST_STEPS / 2, hidden, paint("dim", `... ${count(hidden, "more step")}; --logs shows all`))
    : lines;
}

export function describeStep(step: Step): [title: string, body: string] | undefined {
  switch (step.type) {
    case "prompt":
      return ["told", step.text];
    case "model":
      return step.text === ""
        ? undefined
        : [`said (${formatDuration(step.latencyMs)}, ${step.inputTokens} + ${step.outputTokens} tokens)`, step.text];
    case "tool": {
      const given = Object.values(parseObject(step.call.input) ?? { raw: step.call.input });
      const answer = Object.entries(parseObject(step.output) ?? {}).map(
        ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
      );
      return [
        `${step.call.name || "malformed call"} (${formatDuration(step.latencyMs)})`,
        [given.join("\n"), "->", ...answer].join("\n"),
      ];
    }
    case "summary":
      return ["summarised", step.text];
    case "error":
      return ["error", step.message];
    case "proposal":
      return [`ended: ${STOP_REASONS[step.stop]}`, step.log];
    case "verdict":
      return ["judged", step.feedback];
    case "checkpoint":
      return undefined;
  }
}

export function describeProposal({ tree, trial, outcome, feedback, stop }: Proposal): string {
  const judged =
    outcome === "unjudged"
      ? tree
        ? "its patch is kept, and was not judged"
        : "no change"
      : (feedback.split("\n")[0] ?? "").replace(/\.$/, "");
  return `${judged}${trial ? ` (trial ${shortId(trial)})` : ""}${stop === "done" ? "" : `; ${STOP_REASONS[stop]}`}`;
}

export function nextOf({ id, solved, applied, stop, review, proposals }: SolveResult): string {
  if (solved)
    return applied
      ? "the patch is in your files, unstaged: git diff"
      : `dojo show ${shortId(id)} --diff, then dojo apply ${shortId(id)}`;
  if (stop === null || stop === "interrupted" || proposals.some(({ outcome }) => outcome === "unjudged"))
    return `dojo solve --resume ${shortId(id)}, or dojo show ${shortId(id)} --diff`;
  const [held] = review.map(shortId);
  return held ? `read dojo show ${held} --diff, and if it is right, dojo apply ${held}` : `dojo show ${shortId(id)}`;
}
