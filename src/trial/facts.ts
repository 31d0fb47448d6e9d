import { cellKeys } from "../core/contest.ts";
import { fileOfTest, isAside, nameOfTest, WHOLE_COMMAND } from "../core/evidence.ts";
import { escapeRegExp } from "../core/words.ts";
import { inspectChanges } from "../crossing/inspect-changes.ts";
import { slotOptions } from "../reality/checkout.ts";
import { SEPARATOR } from "../runners/probes/channel.ts";
import type { TrialFacts } from "../verdict/trial-state.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { RealityPair } from "./reality-pair.ts";
import type { TrialSpec } from "./spec.ts";

export async function gatherFacts(
  { question, diff, settings, resolved }: TrialSpec,
  { reader, objectStore }: Checkout,
  { realities }: RealityPair,
): Promise<TrialFacts> {
  const changes = await inspectChanges({
    ...question,
    reader,
    changes: diff.files,
    resolved,
    patterns: settings.tests ?? [],
    candidate: slotOptions(objectStore, realities.new.slot),
  });
  return {
    ...question,
    ...changes,
    cells: cellKeys(question),
    underFaults: question.chaos && !question.chaos.calm,
    isKnownFailing: knownFailing(settings.known_failing ?? []),
  };
}

/** A pattern matches a test's file, its name, the last part of its name, or "file > name". */
export function knownFailing(patterns: readonly string[]): (test: string) => boolean {
  const alternatives = patterns.map((pattern) =>
    pattern.replaceAll("::", SEPARATOR).split("*").map(escapeRegExp).join(".*"),
  );
  const matcher = new RegExp(`^(?:${alternatives.join("|")})$`);
  return (test) => {
    const [file, name] = [fileOfTest(test), nameOfTest(test)];
    if (patterns.length === 0 || test === WHOLE_COMMAND || isAside(file)) return false;
    return [file, name, name.split(SEPARATOR).at(-1) ?? "", file + SEPARATOR + name].some((text) => matcher.test(text));
  };
}
