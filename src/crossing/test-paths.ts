import picomatch from "picomatch";
import { isTestPath } from "../ecosystems/test-files.ts";
import { isRunnerSettings } from "../runners/settings.ts";

/** True for a test, false for source, and undefined where the user's patterns and the usual names both say nothing. */
export type TestPaths = (path: string) => boolean | undefined;

export function testPaths(patterns: readonly string[] = []): TestPaths {
  const matcher = (globs: string[]): ((path: string) => boolean) =>
    globs.length === 0 ? () => false : picomatch(globs.flatMap(withContents), { dot: true });
  const named = matcher(patterns.filter((pattern) => !pattern.startsWith("!")));
  const excluded = matcher(patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1)));
  return (path) => (excluded(path) ? false : named(path) || isTestPath(path) || isRunnerSettings(path) || undefined);
}

/** "./checks/" and "checks" mean the folder with all that is in it. */
function withContents(pattern: string): string[] {
  const bare = pattern.replace(/^\.?\/|\/$/g, "") || "**";
  return [bare, `${bare}/**`];
}
