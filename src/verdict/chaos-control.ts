import type { FaultCount } from "../core/chaos.ts";
import type { TestLists, TrialResult, Verdict } from "../core/result.ts";

type Ruling = Pick<
  TrialResult,
  "verdict" | "reason" | "reasonCode" | "confidence" | "newCode" | "tests" | "excerpt" | "testEdit"
>;

/** The rows of the verdict table that say more than a pass can. */
const GRAVEST_FIRST: Verdict[] = ["regressed", "review", "inconclusive", "partial", "failing"];

/** A trial under faults is no better than its control, and says nothing if the candidate never met one of them. */
export function underControl(faulted: Ruling, control: Ruling, faults: readonly FaultCount[]): Ruling {
  const idle = faults.find(({ fired }) => fired.new === 0);
  const place = idle?.fired.old ? " on the candidate" : "";
  const unreached = {
    ...faulted,
    verdict: "inconclusive",
    confidence: null,
    reasonCode: "fault-never-fired",
    reason: `a fault never fired${place}: ${idle?.fault}`,
  } as const;
  const isFixed = faulted.verdict === "improved" || faulted.verdict === "partial";
  const withoutFaults: Ruling = {
    ...control,
    ...(control.verdict === "failing" && isFixed && { verdict: "partial", reasonCode: "some-still-fail" }),
    reason: `with no faults, ${control.reason}`,
    tests: merged(control.tests, faulted.tests),
  };
  const rankOf = ({ verdict }: Ruling): number =>
    GRAVEST_FIRST.includes(verdict) ? GRAVEST_FIRST.indexOf(verdict) : GRAVEST_FIRST.length;
  // What is broken with no faults is the plainer news. Otherwise a tie goes to the trial that was asked for.
  const rulings = [
    ...(withoutFaults.verdict === "regressed" ? [withoutFaults] : []),
    ...(idle ? [unreached] : []),
    faulted,
    withoutFaults,
  ];
  const { verdict, reason, reasonCode, confidence, newCode, tests, excerpt, testEdit } =
    rulings.toSorted((a, b) => rankOf(a) - rankOf(b))[0] ?? faulted;
  return { verdict, reason, reasonCode, confidence, newCode, tests, excerpt, testEdit };
}

function merged(control: TestLists, faulted: TestLists): TestLists {
  return { ...control, fixed: faulted.fixed.length > 0 ? faulted.fixed : control.fixed };
}
