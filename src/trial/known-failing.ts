import { isExtraCheck, isStep, type TestId, WHOLE_COMMAND } from "../core/test-id.ts";
import { escapeRegExp } from "../core/words.ts";
import { SEPARATOR } from "../runners/probes/channel.ts";

/** A pattern matches a test's file, its name, the last part of its name, or "file > name". It matches a step's name too. */
export function knownFailing(patterns: readonly string[]): (test: TestId) => boolean {
  const alternatives = patterns.map((pattern) =>
    pattern.replaceAll("::", SEPARATOR).split("*").map(escapeRegExp).join(".*"),
  );
  const matcher = new RegExp(`^(?:${alternatives.join("|")})$`);
  return (test) => {
    const { unit, name } = test;
    if (patterns.length === 0 || test === WHOLE_COMMAND || (isExtraCheck(test) && !isStep(test))) return false;
    if (isStep(test)) return matcher.test(name) || matcher.test(`step: ${name}`);
    return [unit, name, name.split(SEPARATOR).at(-1) ?? "", unit + SEPARATOR + name].some((text) => matcher.test(text));
  };
}
