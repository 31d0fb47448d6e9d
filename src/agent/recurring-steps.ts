import { parseObject } from "../core/json.ts";
import type { Step } from "../core/solve.ts";
import { ONLY_LOOKS } from "../reflex/variant.ts";
import { callsIn } from "../shell/calls.ts";

const MOST_COMPARED = 60;

/** The commands that worked for an actor and that did something, less its runs of the tests. */
export function workingSteps(steps: readonly Step[], actor: string, testCommand: string): string[] {
  const lines = steps.flatMap((step) => {
    const command =
      step.type === "tool" && step.actor === actor && step.call.name === "shell" && !step.failed
        ? parseObject(step.call.input)?.command
        : undefined;
    return typeof command === "string" ? [command.trim()] : [];
  });
  const acts = (line: string): boolean =>
    callsIn(line).some(({ name }) => !ONLY_LOOKS.test(name) && !/^(?:cd|pwd|echo|true)$/.test(name));
  return [...new Set(lines)].filter((line) => !line.startsWith(testCommand) && acts(line)).slice(-MOST_COMPARED);
}

/** The longest run of steps that two wins have in the same order. */
export function sharedSteps(a: readonly string[], b: readonly string[]): string[] {
  // No step is in a list twice, so this is the longest sequence whose places in `b` rise.
  const ending: string[][] = [];
  for (const step of a.filter((each) => b.includes(each))) {
    const before = ending.filter((run) => b.indexOf(run.at(-1) ?? "") < b.indexOf(step));
    ending.push([...longest(before), step]);
  }
  return longest(ending);
}

export function longest(runs: readonly string[][]): string[] {
  return runs.reduce((best, run) => (run.length > best.length ? run : best), []);
}
