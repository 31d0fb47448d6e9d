import { CELLS, type Cell } from "../core/cells.ts";
import type { TestLists, TrialResult, Verdict } from "../core/result.ts";
import { type TestId, WHOLE_COMMAND, wholeUnit } from "../core/test-id.ts";
import type { Redact } from "../process/redact.ts";
import { excerptOf } from "../report/excerpt.ts";
import type { Judgement } from "../verdict/judge.ts";
import { runsOf, type TrialState } from "../verdict/trial-state.ts";
import type { CellFailure } from "./run-cell.ts";

const MOST_FAILURES = 3;
/** For each of several failures. */
const SHORT_EXCERPT_LINES = 8;

/** Whose failures explain each verdict best. */
const TELLING: Partial<Record<Verdict, [Cell, keyof TestLists]>> = {
  regressed: ["new/new", "broken"],
  review: ["new/old", "edited"],
  improved: ["old/new", "fixed"],
};

/** The failures of the first few tests that decided the verdict, else the telling part of a failing log. */
export async function explainVerdict(
  state: TrialState,
  { verdict, tests }: Judgement,
  failures: ReadonlyMap<string, CellFailure>,
  redact: Redact,
): Promise<TrialResult["excerpt"]> {
  const [preferred, list] = TELLING[verdict] ?? ["new/new", tests.broken.length > 0 ? "broken" : "stillFailing"];
  const cell = [preferred, ...(verdict === "regressed" ? [] : CELLS)].find((each) => failures.has(state.cells[each]));
  const visible = tests[list].filter((test) => test.kind !== "held-out");
  const failure = cell && failures.get(state.cells[cell]);
  if (!cell || !failure || verdict === "unchanged" || (visible.length === 0 && verdict !== "inconclusive")) return null;

  // One failure is enough to show what a fix has cured.
  const shown = visible.length === 0 ? [WHOLE_COMMAND] : visible.slice(0, verdict === "improved" ? 1 : MOST_FAILURES);
  const most = shown.length > 1 ? SHORT_EXCERPT_LINES : undefined;
  const namesByText = new Map<string, string[]>();
  for (const test of shown) {
    const text = await failureText(state, cell, test, failure, redact, most);
    if (text !== "") namesByText.set(text, [...(namesByText.get(text) ?? []), test.name || test.unit]);
  }
  const parts = [...namesByText].map(([text, names]) =>
    namesByText.size > 1 ? `[${names.filter(Boolean).join("; ") || "the command"}]\n${text}` : text,
  );
  return parts.length === 0 ? null : { cell, text: parts.join("\n\n") };
}

/** Messages are kept under the name that the runner gave, which may differ in each run. */
function reportedId(state: TrialState, cell: Cell, test: TestId, { messages }: CellFailure): TestId {
  const ids = runsOf(state, cell).flatMap(({ reported }) => [...(reported?.ids ?? [])]);
  return ids.find(([reported, id]) => id === test && messages.has(reported))?.[0] ?? test;
}

/** What a runner said of one test's failure. */
export async function failureText(
  state: TrialState,
  cell: Cell,
  test: TestId,
  failure: CellFailure,
  redact: Redact,
  most?: number,
): Promise<string> {
  const message =
    failure.messages.get(reportedId(state, cell, test, failure)) ?? failure.messages.get(wholeUnit(test.unit));
  return message === undefined
    ? excerptOf(failure.log, { most, test: test.name })
    : excerptOf(await redact(message), { most, isOneFailure: true });
}
