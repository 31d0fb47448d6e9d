import * as z from "zod/mini";
import { command, MOST_REPEATS, settingsSchema } from "../config/settings.ts";
import { cell, commonInputs, objectId, ownId, pathInRepository, whole, words } from "../core/result-schema.ts";
import { TEST_KINDS } from "../core/test-id.ts";

const arm = z.object({ label: z.string(), tree: objectId });

export const keyedPair = z.object({
  key: z.string().check(z.regex(/^[0-9a-f]{64}$/)),
  number: whole,
  seed: whole,
  findings: z.array(
    z.object({
      kind: z.enum(["fixed", "broken", "edited", "better", "worse"]),
      test: z.object({ kind: z.enum(TEST_KINDS), unit: z.string(), name: z.string() }),
      passesOn: cell,
      failsOn: cell,
      byAbsence: z.optional(z.boolean()),
      outcome: z.enum(["selected", "win", "loss", "tie", "outdated", "renamed"]),
    }),
  ),
});

/** The trial of one candidate. A worker acts on nothing that is not named here. */
export const requestSchema = z.object({
  trial: ownId,
  /** Tells the worker which of its repositories is likely to hold the objects. */
  project: ownId,
  /** Its `sandbox` can ask for the sandbox. Only the worker's owner can do without it. */
  question: z.extend(commonInputs, {
    baseline: arm,
    candidate: arm,
    command,
    repeat: commonInputs.shape.repeat.check(z.lte(MOST_REPEATS)),
  }),
  settings: z.extend(z.pick(settingsSchema, { setup: true, tests: true, known_failing: true, variables: true }), {
    junit: z.optional(pathInRepository),
  }),
  overruled: words,
  uncommitted: words,
  displacesUsual: z.boolean(),
  /** Fixtures as they were typed, and the texts of the checkout's own. The worker checks them as it would its own. */
  chaos: words,
  fixtures: z.record(z.string().check(z.regex(/^\w[\w.-]*$/)), z.string()),
  isolation: z.optional(z.enum(["auto", "portable"])),
  budgetMs: z.optional(z.number().check(z.gte(0))),
  /** All the evidence on these two trees. The part that was found under the worker's fingerprint counts. */
  earlier: z.array(keyedPair),
});

export type RemoteRequest = z.infer<typeof requestSchema>;

export function treesOf({ baseline, candidate, cells }: RemoteRequest["question"]): string[] {
  return [...new Set([baseline.tree, candidate.tree, ...Object.values(cells)])];
}
