import * as z from "zod/mini";
import { SIDES } from "../core/cells.ts";
import { type Notice, TEST_LISTS, VERDICTS } from "../core/result.ts";
import { ownId } from "./queue/wire.ts";
import { cell, keyedPair, metricSpec, whole, words } from "./request-schema.ts";

const [text, number, flag] = [z.string(), z.number(), z.boolean()];
const side = z.enum(SIDES);
const verdict = z.enum(VERDICTS);
const code = z.string().check(z.regex(/^[a-z_-]{1,40}$/));
const facts = z.record(text, text);
const fingerprint = z.object({ digest: text, parts: z.record(text, z.object({ digest: text, facts })) });
const spread = z.nullable(z.object({ median: number, lowerQuartile: number, upperQuartile: number, runs: whole }));

const armSweep = z.object({
  shape: z.enum(["holds", "fails", "fails-from", "fails-up-to", "unreached", "unfinished"]),
  breaksAt: z.nullable(number),
  noisy: flag,
  probes: z.array(z.object({ value: number, passed: flag })),
});

const storm = z.object({
  asked: words,
  faults: z.array(z.object({ fault: text, fired: z.record(side, whole) })),
  probes: z.array(z.object({ name: text, said: z.partialRecord(side, text) })),
  control: z.object({ id: ownId, verdict, reason: text }),
  sweep: z.nullable(
    z.object({
      parameter: text,
      from: number,
      to: number,
      step: number,
      unit: text,
      baseline: armSweep,
      candidate: armSweep,
    }),
  ),
});

/** What a worker has found. The question's part of a result is never taken from it. */
const findings = z.object({
  verdict,
  reason: text,
  confidence: z.nullable(z.number().check(z.gte(0), z.lte(1))),
  newCode: flag,
  pairs: whole,
  isolation: z.enum(["mounted", "portable"]),
  tests: z.record(z.enum(TEST_LISTS), z.array(z.object({ name: text, file: z.nullable(text) }))),
  grid: z.record(
    cell,
    z.object({
      runs: whole,
      passed: whole,
      timedOut: whole,
      reused: flag,
      tests: z.nullable(z.object({ pass: whole, fail: whole, skip: whole })),
    }),
  ),
  storm: z.optional(storm),
  excerpt: z.nullable(z.object({ cell, text })),
  testEdit: z.nullable(text),
  metric: z.nullable(
    z.extend(metricSpec, {
      outcome: z.enum(["better", "worse", "same", "unknown"]),
      baseline: spread,
      candidate: spread,
    }),
  ),
  uncrossed: words,
  diffSize: whole,
  notices: z.array(
    z.object({ code: z.custom<Notice["code"]>((value) => code.safeParse(value).success), message: text }),
  ),
});

const run = z.object({
  pair: whole,
  pairSeed: whole,
  cell,
  scope: z.nullable(words),
  exitCode: z.nullable(z.int()),
  timedOut: flag,
  passed: flag,
  durationMs: number,
  log: z.nullable(text),
});

/** One trial, as far as it has got. */
const dossier = z.object({
  id: ownId,
  firstPair: whole,
  environments: z.object({ baseline: fingerprint, candidate: fingerprint }),
  sandbox: flag,
  /** Whether this is a control, and the fixtures with any swept value filled in. No command comes from a worker. */
  calm: flag,
  fixtures: words,
  pairs: z.array(keyedPair),
  runs: z.array(run),
  findings: z.optional(findings),
});
export type RemoteResult = z.infer<typeof dossier>;

/** Under chaos, the control comes first. */
const dossiers = z.array(dossier).check(z.maxLength(2));

export const progressSchema = z.object({
  progress: z.object({ activity: z.string().check(z.maxLength(300)), remainingMs: z.optional(number) }),
  /** Sent when there is new evidence, without the runs. */
  dossiers: z.optional(dossiers),
});
export type RemoteProgress = z.infer<typeof progressSchema>;

export const replySchema = z.object({
  dossiers,
  failure: z.optional(z.object({ code, message: text, hint: text })),
});
export type RemoteReply = z.infer<typeof replySchema>;
