import { CELLS, type Cell, mapCells } from "../core/cells.ts";
import { DojoError } from "../core/errors.ts";
import {
  fileOfTest,
  HELD_OUT,
  isFailing,
  isWholeFile,
  nameOfTest,
  PROBES,
  testId,
  WHOLE_COMMAND,
} from "../core/evidence.ts";
import {
  type CellSummary,
  TEST_LISTS,
  type TestLists,
  type TestName,
  type TrialResult,
  type Verdict,
  WALL_TIME,
} from "../core/result.ts";
import { lastLines } from "../core/words.ts";
import type { Redact } from "../process/redact.ts";
import { excerptOf } from "../report/excerpt.ts";
import type { Judgement } from "../verdict/judge.ts";
import { nothingRuns } from "../verdict/plan.ts";
import { isGreen, summaryOf } from "../verdict/test-states.ts";
import { runsOf, type TrialState, viewOf, wholeRunsOf } from "../verdict/trial-state.ts";
import type { Failure, Runner } from "./runner.ts";
import { type HeldOutCheck, neverRan } from "./stages/held-out.ts";

/** Whose failure explains each verdict best. */
const TELLING: Partial<Record<Verdict, [Cell, keyof TestLists]>> = {
  regressed: ["new/new", "broken"],
  review: ["new/old", "edited"],
  improved: ["old/new", "fixed"],
};
const WHOLE_FILE = "(the file as a whole)";
const SERVICE_FAILED = /\[dojo: the service \S+ did not become ready/;
/** Enough to reach the message above a stack trace. */
const SERVICE_LINES = 24;

export function nameTests(lists: TestLists<string>, command: string): TestLists {
  const named = (test: string): TestName => {
    if (test === WHOLE_COMMAND) return { name: command, file: null };
    if (fileOfTest(test) === HELD_OUT) return { name: `held-out ${nameOfTest(test)}`, file: null };
    if (fileOfTest(test) === PROBES) return { name: `probe: ${nameOfTest(test)}`, file: null };
    return { name: nameOfTest(test) || WHOLE_FILE, file: fileOfTest(test) || null };
  };
  return Object.fromEntries(TEST_LISTS.map((list) => [list, lists[list].map(named)])) as TestLists;
}

/** The way back from `nameTests`. */
export function idOf({ name, file }: TestName, command: string): string {
  if (file === null && name === command) return WHOLE_COMMAND;
  if (file === null && /^held-out check \d+$/.test(name)) return testId(HELD_OUT, name.replace("held-out ", ""));
  if (file === null && name.startsWith("probe: ")) return testId(PROBES, name.replace("probe: ", ""));
  return testId(file ?? "", name === WHOLE_FILE ? "" : name);
}

/** The message of the first test that decided the verdict, else the telling part of a failing log. */
export async function explain(
  inquiry: TrialState,
  { verdict, tests }: Judgement,
  failures: ReadonlyMap<string, Failure>,
  redact: Redact,
): Promise<TrialResult["excerpt"]> {
  const [preferred, list] = TELLING[verdict] ?? ["new/new", "stillFailing"];
  const cell = [preferred, ...(verdict === "regressed" ? [] : CELLS)].find((each) => failures.has(inquiry.cells[each]));
  const visible = tests[list].filter((test) => fileOfTest(test) !== HELD_OUT);
  const failure = cell && failures.get(inquiry.cells[cell]);
  if (!cell || !failure || verdict === "unchanged" || (visible.length === 0 && verdict !== "inconclusive")) return null;
  const [test = WHOLE_COMMAND] = visible;
  const message = failure.messages.get(test) ?? failure.messages.get(testId(fileOfTest(test), ""));
  const text = message === undefined ? excerptOf(failure.log) : excerptOf(await redact(message), "start");
  return text === "" ? null : { cell, text };
}

export function gridOf(inquiry: TrialState): Record<Cell, CellSummary> {
  const view = viewOf(inquiry);
  return mapCells((cell) => {
    const runs = runsOf(inquiry, cell);
    const shown = view.runs[cell];
    const twin = shown?.scope && view.runs[cell === "old/new" ? "old/old" : "new/new"];
    const tests = { pass: 0, fail: 0, skip: 0 };
    for (const run of [shown, twin]) {
      for (const [test, state] of run?.tests ?? []) {
        const counts = !shown?.scope || shown.scope.has(fileOfTest(test)) === (run === shown);
        if (counts && (!isWholeFile(test) || isFailing(state)))
          tests[isFailing(state) ? "fail" : state === "pass" ? "pass" : "skip"]++;
      }
    }
    return {
      runs: runs.length,
      passed: runs.filter(isGreen).length,
      timedOut: runs.filter((run) => run.timedOut).length,
      reused: runs.some((run) => run.reused),
      tests: shown && !summaryOf(shown).aborted && summaryOf(twin || shown).files.size > 0 ? tests : null,
    };
  });
}

/** A trial that tested nothing, or not what it was asked to, gets an error and never a verdict. */
export function requireSomeTest(
  inquiry: TrialState,
  runner: Runner,
  checks: readonly HeldOutCheck[],
  command: string,
  hint: string,
): void {
  const log = runner.failures.get(inquiry.cells["new/new"])?.log ?? "";
  const tail = lastLines(excerptOf(log), 6);
  const output = tail === "" ? "." : `:\n${tail}`;
  switch (nothingRuns(inquiry)) {
    case "not-found":
      throw new DojoError(
        "command_not_found",
        `\`${command}\` could not be run${output}`,
        `Check that it is installed. ${hint}`,
      );
    case "no-tests":
      throw new DojoError(
        "no_tests",
        `\`${command}\` ran no test on either side${output}`,
        "Check its paths and filters.",
      );
    case "setup-failed":
      if (SERVICE_FAILED.test(log)) {
        const hint = "It must listen on $PORT, or say when it is ready. See its fixture with `dojo chaos show`.";
        throw new DojoError("setup_failed", `A service failed on both sides:\n${lastLines(log, SERVICE_LINES)}`, hint);
      }
      throw new DojoError(
        "setup_failed",
        `\`setup\` failed on both sides${output}`,
        "Mend that setting, and commit it.",
      );
  }
  const idle = checks.find(({ id }) => !runner.workingChecks.has(id));
  if (idle !== undefined && !inquiry.knownBaseline && !inquiry.contest) throw neverRan(idle);
  const name = inquiry.metric?.name;
  const whole = CELLS.flatMap((cell) => wholeRunsOf(inquiry, cell));
  if (
    name !== undefined &&
    name !== WALL_TIME &&
    whole.some(isGreen) &&
    whole.every(({ metric }) => metric === undefined)
  ) {
    throw new DojoError(
      "no_metric",
      `\`${command}\` printed no value for ${name}.`,
      `Have it print a line such as ${name}=12.5, or use --metric ${WALL_TIME}.`,
    );
  }
}
