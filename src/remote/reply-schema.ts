import * as z from "zod/mini";
import { code, fingerprint, ownId, progress, runRecord, trialFindings, whole, words } from "../core/result-schema.ts";
import { keyedPair } from "./request-schema.ts";

const [text, flag] = [z.string(), z.boolean()];

/** One trial, as far as it has got. */
const remoteResult = z.object({
  id: ownId,
  firstPair: whole,
  environments: z.object({ baseline: fingerprint, candidate: fingerprint }),
  sandbox: flag,
  /** Whether this is a control, and the fixtures with any swept value filled in. No command comes from a worker. */
  calm: flag,
  fixtures: words,
  pairs: z.array(keyedPair),
  runs: z.array(runRecord),
  /** The inputs of a result are never taken from a worker. */
  findings: z.optional(trialFindings),
});
export type RemoteResult = z.infer<typeof remoteResult>;

/** Under chaos, the control comes first. A message holds these under the key `results`. */
const remoteResults = z.array(remoteResult).check(z.maxLength(2));

export const progressSchema = z.object({
  progress,
  /** Sent when there is new evidence, without the runs. */
  results: z.optional(remoteResults),
});
export type RemoteProgress = z.infer<typeof progressSchema>;

export const replySchema = z.object({
  results: remoteResults,
  failure: z.optional(z.object({ code, message: text, hint: text })),
});
export type RemoteReply = z.infer<typeof replySchema>;
