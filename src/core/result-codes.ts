// The fixed words of a result. They stand apart from its schema so that using them does not load zod.

export const EXIT_ERROR = 2;
export const EXIT_CODES = {
  regressed: 1,
  review: 3,
  inconclusive: 3,
  improved: 0,
  partial: 3,
  failing: 1,
  unchanged: 0,
} as const;
export type Verdict = keyof typeof EXIT_CODES;
export const VERDICTS = Object.keys(EXIT_CODES) as Verdict[];

export const TEST_LISTS = [
  "broken",
  "edited",
  "fixed",
  "stillFailing",
  "flaky",
  "knownFailing",
  "removed",
  "passWithoutFix",
] as const;

export type NoticeCode =
  | "already-failing"
  | "blind-spot"
  | "both-failed"
  | "built"
  | "checkout-changed"
  | "commits-not-covered"
  | "dependencies-differ"
  | "evidence-carried"
  | "evidence-outdated"
  | "exit-code-only"
  | "large-file"
  | "later-files"
  | "left-out"
  | "needed-left-out"
  | "newly-needed-left-out"
  | "no-lesson"
  | "not-recorded"
  | "not-sent"
  | "own-install"
  | "portable-fallback"
  | "sandbox"
  | "settings-from-baseline"
  | "sparse"
  | "stray-files";
