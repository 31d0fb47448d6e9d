import type { CallToolResult } from "@modelcontextprotocol/server";
import { renderEntry } from "../context/entry.ts";
import { explain } from "../core/errors.ts";
import type { Lesson } from "../core/lesson.ts";
import { type RankedResult, TEST_LISTS } from "../core/result.ts";
import { type Row, renderTrial } from "../report/trial.ts";

const MOST_TESTS = 20;

// One client shows its model only the text and another only the structured content, so each says it all.

export function reply(text: string, structuredContent: Record<string, unknown>): CallToolResult {
  return { content: [{ type: "text", text }], structuredContent };
}

export interface JudgedCheckout {
  root: string;
  /** The call named no folder, though the repository has several worktrees. */
  isGuess: boolean;
}

function describeCheckout({ root, isGuess }: JudgedCheckout): string {
  return isGuess
    ? `${root}. If you work in another worktree, this is not about your change: call again with cwd`
    : root;
}

export function failureReply(error: unknown, judged?: JudgedCheckout): CallToolResult {
  const { code, message, hint } = explain(error);
  const text = [message, hint, ...(judged ? [`The checkout was ${describeCheckout(judged)}.`] : [])].join("\n");
  return { ...reply(text, { error: { code, message, hint }, ...checkoutKeys(judged) }), isError: true };
}

function checkoutKeys(judged: JudgedCheckout | undefined): { checkout?: string; warning?: string } {
  if (judged === undefined) return {};
  return { checkout: judged.root, ...(judged.isGuess && { warning: `The checkout was ${describeCheckout(judged)}.` }) };
}

/** The trial's JSON, less what only a replay needs. */
export function trialReply(result: RankedResult, judged: JudgedCheckout | undefined, logs?: string): CallToolResult {
  const {
    id,
    task,
    verdict,
    reason,
    reasonCode,
    confidence,
    pairs,
    isolation,
    sandbox,
    command,
    excerpt,
    testEdit,
    notices,
    storm,
    newCode,
  } = result;
  const [baseline, candidate] = [result.baseline, result.candidate].map(({ label, tree, fingerprint }) => ({
    label,
    tree,
    fingerprint,
  }));
  const tests = Object.fromEntries(TEST_LISTS.map((list) => [list, result.tests[list].slice(0, MOST_TESTS)]));
  const omitted = TEST_LISTS.reduce((sum, list) => sum + Math.max(0, result.tests[list].length - MOST_TESTS), 0);
  const where: Row[] = judged ? [["checkout", describeCheckout(judged)]] : [];
  const text = renderTrial(result, (_, plain) => plain, [...where, ["trial", id]]);
  const json = {
    id,
    task,
    verdict,
    reason,
    reasonCode,
    confidence,
    newCode,
    pairs,
    isolation,
    sandbox,
    command,
    baseline,
    candidate,
    tests,
    excerpt,
    testEdit,
    notices,
  };
  return reply([text, logs].filter(Boolean).join("\n\n"), {
    ...json,
    ...checkoutKeys(judged),
    faults: storm?.faults,
    ...(omitted > 0 && { omitted }),
    logs,
  });
}

export function briefOf(lesson: Lesson): Record<string, unknown> {
  const { trials, skill, fix } = lesson;
  const kept = ["id", "status", "insight", "scope", "avoid", "prefer", "confidence", "reviewed", "drift"] as const;
  return {
    ...Object.fromEntries(kept.map((key) => [key, lesson[key]])),
    trials: trials.slice(-3),
    steps: skill?.steps,
    trigger: fix?.trigger,
  };
}

export function lessonsReply(lessons: readonly Lesson[]): CallToolResult {
  return reply(lessons.map(renderEntry).join("\n\n") || "No proven lesson applies.", { lessons: lessons.map(briefOf) });
}
