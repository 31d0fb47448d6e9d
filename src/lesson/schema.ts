import * as z from "zod/mini";
import { digest } from "../core/digest.ts";
import { parseObject } from "../core/json.ts";
import { type EncodedRecord, RECORD_FORMAT, type RecordBody } from "../core/records.ts";
import { VERDICTS } from "../core/result.ts";
import { problemInClaim } from "./claim.ts";
import { encodedAs } from "./encode-record.ts";
import { problemInGlob } from "./scope.ts";
import { MOST_SUPERSEDED } from "./status.ts";

const text = (longest = 4000) => z.string().check(z.maxLength(longest));
const hex = (length: number) => z.string().check(z.regex(new RegExp(`^[0-9a-f]{${length}}$`)));
const some = <Item extends z.ZodMiniType>(item: Item, most: number) => z.array(item).check(z.maxLength(most));
const amount = z.int().check(z.gte(0));
const line = z.nullable(text());
const id = hex(64);
const gitId = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
const score = z.object({ runs: amount, failed: amount });

const glob = z.string().check(z.refine((value) => problemInGlob(value) === undefined));
const conditions = z.object({ tools: z.record(text(40), text(40)), files: z.record(glob, some(text(64), 2)) });
const event = {
  lesson: id,
  at: z.iso.datetime(),
  by: z.object({ kind: z.enum(["person", "agent"]), name: text(200) }),
};
const decision = { ...event, reason: text(), supersedes: some(id, MOST_SUPERSEDED) };
const trial = z.object({
  id: hex(12),
  verdict: z.enum(VERDICTS),
  pairs: amount,
  sandboxed: z.boolean(),
  question: hex(12),
  commit: gitId,
  tree: gitId,
  chaos: some(text(), 40),
  faultFree: z.optional(z.boolean()),
  fingerprint: id,
  platform: text(200),
  scores: z.object({ avoid: score, nothing: score, prefer: score }),
  fixed: some(text(), 10),
  against: z.nullable(id),
});

const record = z.discriminatedUnion("kind", [
  // A claim with a part that this version ignores would be proven as something that it is not.
  z.strictObject({
    format: z.number(),
    kind: z.literal("claim"),
    insight: text(),
    scope: z.array(text()),
    watch: z.array(text()),
    chaos: some(text(), 32),
    folder: text(),
    avoid: line,
    prefer: line,
    check: line,
    given: line,
    skill: z.nullable(z.strictObject({ name: text(), steps: z.array(text()) })),
    fix: z.nullable(
      z.strictObject({
        command: text(),
        tests: some(text(), 10),
        files: some(text(), 100),
        trigger: z.nullable(z.strictObject({ file: text(), code: text() })),
        digest: id,
      }),
    ),
  }),
  z.object({ kind: z.enum(["proposal", "review"]), ...event }),
  z.object({ kind: z.literal("diff"), lesson: id, text: z.string(), testFiles: z.array(text()) }),
  z.object({
    kind: z.literal("evidence"),
    ...decision,
    outcome: z.enum(["proven", "refuted", "unproven"]),
    confidence: z.nullable(z.number().check(z.gte(0), z.lte(1))),
    trials: some(trial, 10),
    conditions,
    signature: z.object({ lines: some(hex(12), 10), words: some(hex(8), 100) }),
  }),
  z.object({ kind: z.literal("promotion"), ...decision, conditions }),
  z.object({ kind: z.literal("retirement"), ...decision, purged: z.boolean() }),
]);

/** The record that `content` holds, or why it cannot be the one named `name`. */
export function decodeRecord(name: string, content: string): EncodedRecord | string {
  if (digest(content) !== name) return "it was altered: its content does not match its digest";
  const value = parseObject(content);
  if (value === undefined) return "it is not a record";
  if (value.format !== RECORD_FORMAT) return "its format is unknown; a newer Dojo may read it";
  const parsed = record.safeParse(value);
  if (!parsed.success) {
    const [path = "content"] = parsed.error.issues[0]?.path ?? [];
    return `its ${String(path).slice(0, 40)} is unknown or malformed; a newer Dojo may read it`;
  }
  const body: RecordBody = parsed.data;
  return (body.kind === "claim" && problemInClaim(body)) || encodedAs(name, content, body);
}
