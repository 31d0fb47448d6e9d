import type { Claim } from "../core/lesson.ts";
import { problemInGlob } from "./scope.ts";

const LONGEST_INSIGHT = 1000;
const LONGEST_COMMAND = 4000;
export const MOST_GLOBS = 32;
const MOST_STEPS = 20;

/** Why a claim cannot be a lesson, whether typed here or received. */
export function problemInClaim(claim: Claim): string | undefined {
  const { insight, scope, watch, avoid, prefer, check, given, skill, fix, folder } = claim;
  if (insight.trim() === "") return "its insight is empty";
  if (insight.length > LONGEST_INSIGHT) return `its insight is longer than ${LONGEST_INSIGHT} characters`;
  if (scope.length === 0 || Math.max(scope.length, watch.length) > MOST_GLOBS)
    return `it must have from 1 to ${MOST_GLOBS} scopes, and no more watches`;
  for (const glob of [...scope, ...watch, ...(folder === "" ? [] : [folder])]) {
    const fault = problemInGlob(glob);
    if (fault) return `${JSON.stringify(glob.slice(0, 80))} cannot be used: ${fault}`;
  }
  const commands = [...commandsOf(claim), ...(skill?.steps ?? [])];
  if (commands.some((line) => line.trim() === "" || line.includes("\0"))) return "one of its commands is empty";
  if (commands.some((line) => line.length > LONGEST_COMMAND))
    return `one of its commands is longer than ${LONGEST_COMMAND} characters`;
  if ([fix?.trigger?.code ?? "", ...claim.chaos].some((text) => text.length > LONGEST_COMMAND))
    return `its trigger or one of its fixtures is longer than ${LONGEST_COMMAND} characters`;
  if (fix) return [avoid, prefer, check, given, skill].some(Boolean) ? "it is both a patch and commands" : undefined;
  if (avoid === prefer) return "avoid and prefer are the same";
  if (given !== null && check === null) return "--given needs a --check";
  if (skill === null) return avoid === null || prefer === null ? "it needs both --avoid and --prefer" : undefined;
  if (!/^(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*$/.test(skill.name))
    return "a skill's name is up to 64 lower-case letters, digits and single hyphens";
  if (skill.steps.length === 0 || skill.steps.length > MOST_STEPS) return `a skill has from 1 to ${MOST_STEPS} steps`;
  if (check === null) return "a skill needs a --check";
  return prefer === procedureOf(skill.steps) ? undefined : "its steps are not what it runs";
}

/** Every shell line that proving it runs. */
export function commandsOf({ given, avoid, prefer, check, fix }: Claim): string[] {
  return [given, avoid, prefer, check, fix?.command].flatMap((line) => line ?? []);
}

/** The steps as one line, which stops at the first that fails. */
export function procedureOf(steps: readonly string[]): string {
  return steps.map((step) => (/[;&|#\n]/.test(step) ? `{ ${step}\n}` : step)).join(" && ");
}
