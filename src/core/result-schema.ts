// The one definition of a trial's result. result.ts and chaos.ts derive their types from it through type-only imports,
// so zod is loaded only where a result from another machine is checked.
import * as z from "zod/mini";
import { CELLS, SIDES } from "./cells.ts";
import { type NoticeCode, TEST_LISTS, VERDICTS } from "./result-codes.ts";
import { STEP_KINDS } from "./steps.ts";

const [text, number, flag] = [z.string(), z.number(), z.boolean()];
const side = z.enum(SIDES);
const verdict = z.enum(VERDICTS);

export const words = z.array(text);
export const whole = z.int().check(z.gte(0));
export const cell = z.enum(CELLS);
export const code = text.check(z.regex(/^[a-z_-]{1,40}$/));
export const ownId = text.check(z.regex(/^[0-9a-f]{12}$/));
export const objectId = text.check(z.regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/));
export const pathInRepository = text.check(z.refine((path) => !/^\/|(?:^|\/)\.\.(?:\/|$)|\0/.test(path)));

export const isolation = z.enum(["mounted", "portable"]);
export const testName = z.object({ name: text, file: z.nullable(text) });

export const fingerprint = z.object({
  digest: text,
  parts: z.record(text, z.object({ digest: text, facts: z.record(text, text) })),
});

export const metricSpec = z.object({
  name: text,
  higherIsBetter: flag,
  /** A change must exceed this to count. */
  leastEffect: number,
  /** The least effect is a percentage of the baseline's value. */
  relative: flag,
});

export const spread = z.object({ median: number, lowerQuartile: number, upperQuartile: number, runs: whole });

export const metricResult = z.extend(metricSpec, {
  outcome: z.enum(["better", "worse", "same", "unknown"]),
  baseline: z.nullable(spread),
  candidate: z.nullable(spread),
});

/** The inputs of a trial that are the same here and in a request to a worker. */
export const commonInputs = z.object({
  cells: z.record(cell, objectId),
  /** The changed files that count as tests, wholly or in part. */
  testFiles: words,
  /** Where the command runs, from the repository's root. */
  folder: pathInRepository,
  seed: whole,
  repeat: z.int().check(z.gte(1)),
  timeoutMs: number.check(z.positive()),
  /** How many candidates were chosen among, this one included. */
  rivals: z.int().check(z.gte(1)),
  metric: z.nullable(metricSpec),
  sandbox: z.optional(flag),
  ignoreExisting: z.optional(flag),
  /** The command was neither typed nor set. */
  guessed: z.optional(flag),
});

export const cellSummary = z.object({
  runs: whole,
  passed: whole,
  timedOut: whole,
  /** Its first run was taken from an earlier trial. */
  reused: flag,
  /** How the tests stood in the pair that selected. Null where only the exit code is known. */
  tests: z.nullable(z.object({ pass: whole, fail: whole, skip: whole })),
});

const stepState = z.enum(["pass", "fail", "not-run"]);

/** How one step of the command went on each side, with that side's own tests. */
export const stepSummary = z.object({ name: text, kind: z.enum(STEP_KINDS), old: stepState, new: stepState });

/** Something that the user should know beside the verdict. */
export const notice = z.object({
  /** A newer worker may send a code that this version does not list. */
  code: z.custom<NoticeCode>((value) => code.safeParse(value).success),
  message: text,
});

export const armSweep = z.object({
  shape: z.enum(["holds", "fails", "fails-from", "fails-up-to", "unreached", "unfinished"]),
  /** The failing value next to one that passes. */
  breaksAt: z.nullable(number),
  /** One value both passed and failed, so the point is an estimate. */
  noisy: flag,
  /** The sweep's samples: each value that was tried. */
  probes: z.array(z.object({ value: number, passed: flag })),
});

export const sweepRange = z.object({
  parameter: text,
  from: number,
  to: number,
  step: number,
  /** Of the numbers: "ms", "B" or none. */
  unit: text,
});

export const sweep = z.extend(sweepRange, { baseline: armSweep, candidate: armSweep });

export const faultCount = z.object({ fault: text, fired: z.record(side, whole) });

/** What a trial under chaos found beside its verdict. */
export const chaosOutcome = z.object({
  /** The fixtures as they were asked for, with any range. */
  asked: words,
  faults: z.array(faultCount),
  /** What each health check said in each side's last run. */
  probes: z.array(z.object({ name: text, said: z.partialRecord(side, text) })),
  control: z.object({ id: ownId, verdict, reason: text }),
  sweep: z.nullable(sweep),
});

/** The part of a result that comes from running the trial. */
export const trialFindings = z.object({
  verdict,
  reason: text,
  /** The rule that gave the verdict. A trial that 0.1.0 stored has none. */
  reasonCode: z.optional(code),
  confidence: z.nullable(number.check(z.gte(0), z.lte(1))),
  /** The old source fails the new tests only for want of something that the patch adds. */
  newCode: flag,
  pairs: whole,
  isolation,
  tests: z.record(z.enum(TEST_LISTS), z.array(testName)),
  grid: z.record(cell, cellSummary),
  /** Empty for a command of one step. A trial that 0.1.0 stored has none. */
  steps: z.optional(z.array(stepSummary)),
  /** Present for a trial under chaos. */
  storm: z.optional(chaosOutcome),
  /** The failures that explain the verdict. */
  excerpt: z.nullable(z.object({ cell, text })),
  /** For a `review`, the change to the tests, as a patch. */
  testEdit: z.nullable(text),
  metric: z.nullable(metricResult),
  /** Changed files that turned out to hold tests. The trial is then repeated with them crossed. */
  uncrossed: words,
  /** Lines added and removed. */
  diffSize: whole,
  notices: z.array(notice),
});

export const runRecord = z.object({
  pair: whole,
  pairSeed: whole,
  cell,
  /** The files that it was narrowed to, or null for a whole run. */
  scope: z.nullable(words),
  /** Null when the run was ended from outside. */
  exitCode: z.nullable(z.int()),
  timedOut: flag,
  passed: flag,
  durationMs: number,
  /** Redacted. Null once `dojo gc` has dropped it. */
  log: z.nullable(text),
});

export const progress = z.object({
  activity: text.check(z.maxLength(300)),
  /** Absent until some run has been timed. */
  remainingMs: z.optional(number),
});
