import { WHOLE_COMMAND } from "../core/evidence.ts";
import type { TestLists, Verdict } from "../core/result.ts";
import { count } from "../core/words.ts";
import { confidenceOf } from "../stats/e-value.ts";
import type { Standing, Tally } from "./evidence.ts";
import { failedOnCandidate, type Inquiry, runsOf, standings, statesOf } from "./inquiry.ts";

export interface Judgement {
  verdict: Verdict;
  reason: string;
  confidence: number | null;
  newCode: boolean;
  tests: TestLists<string>;
}

/** The verdict table: the first row that holds. With `mayMissChange`, the runs may not have met the patch at all. */
export function judge(inquiry: Inquiry, mayMissChange = false): Judgement {
  const { broken, edited, fixed } = standings(inquiry);
  const directions = [broken, edited, fixed];
  const namesOf = (tallies: Tally[]): string[] => tallies.map(({ test }) => test);
  const live = new Set(directions.flatMap(({ confirmed, open }) => namesOf([...confirmed, ...open])));
  const failed = failedOnCandidate(inquiry).filter((test) => !live.has(test));
  const flaky = new Set([
    ...directions.flatMap(({ setAside }) => namesOf(setAside)).filter((test) => !live.has(test)),
    ...failed.filter((test) => statesOf(inquiry, "new/new", test).includes("pass")),
  ]);
  const tests = {
    fixed: namesOf(fixed.confirmed),
    broken: namesOf(broken.confirmed),
    stillFailing: failed.filter((test) => !flaky.has(test)),
    edited: namesOf(edited.confirmed),
    flaky: [...flaky],
  };
  const rule = (verdict: Verdict, reason: string, by?: Standing, newCode = false): Judgement => ({
    verdict,
    reason,
    confidence: by ? confidenceOf(by.e) : null,
    newCode,
    tests,
  });
  const candidateRuns = statesOf(inquiry, "new/new", WHOLE_COMMAND);
  const candidateFailures = candidateRuns.filter((state) => state === "fail").length;

  if (tests.broken.length > 0)
    return rule("regressed", "the command passes without this patch and fails with it", broken);
  if (tests.edited.length > 0) {
    return rule(
      "review",
      "the old tests fail on the new source and the edited tests pass: check the test edit",
      edited,
    );
  }
  if (directions.some(({ open }) => open.length > 0)) {
    return rule("inconclusive", "the two sides differ, but not yet beyond chance: run the trial again to add evidence");
  }
  if (runsOf(inquiry, "old/old").every(({ mishap }) => mishap === "could-not-start" || mishap === "setup-failed")) {
    const now = candidateFailures === 0 ? "they pass with this patch" : "they fail with this patch too";
    return rule("inconclusive", `the tests cannot start on the baseline, so none is proven fixed; ${now}`);
  }
  if (flaky.has(WHOLE_COMMAND) && candidateFailures < candidateRuns.length) {
    return rule("inconclusive", "the command is flaky: it both passed and failed on the same code");
  }
  if (tests.fixed.length > 0) {
    const newCode = runsOf(inquiry, "old/new").every(({ missingImport }) => missingImport);
    const reason = newCode
      ? "new code: the tests pass with this patch, and without it they lack something that it adds"
      : candidateFailures > 0
        ? `the command fails less often with this patch, but still failed ${candidateFailures} of ${candidateRuns.length} runs`
        : "the command fails without this patch and passes with it";
    return rule("improved", reason, fixed, newCode);
  }
  if (candidateFailures > 0) return rule("failing", failingReason(inquiry));
  if (mayMissChange) return rule("inconclusive", "both sides pass, but the tests may not have run the changed code");
  return rule("unchanged", `the command passes with and without this patch (${count(inquiry.pairs.length, "pair")})`);
}

function failingReason(inquiry: Inquiry): string {
  const runs = runsOf(inquiry, "new/new");
  if (runs.every(({ mishap }) => mishap === "no-tests")) return "with this patch the command runs no test";
  const fails = runs.every(({ timedOut }) => timedOut) ? "times out" : "fails";
  return statesOf(inquiry, "old/old", WHOLE_COMMAND).includes("pass") &&
    inquiry.cells["old/old"] !== inquiry.cells["old/new"]
    ? `with this patch's tests the command ${fails}, and the patch's source does not mend that`
    : `the command ${fails} with this patch, and nothing is fixed`;
}
