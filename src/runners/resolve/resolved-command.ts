import type { Call } from "../../shell/calls.ts";

/** What a command runs, seen through package scripts, shell scripts and Make rules. */
export interface ResolvedCommand {
  /** Those of the command and its package scripts, and the test runners that a shell script or a Make rule starts. */
  calls: PlacedCall[];
  /**
   * The package scripts that it goes through, by name. Also each Make target, by name, and each shell script, by path,
   * that leads to a test runner or a check.
   */
  scripts: Set<string>;
  /** The command and its package scripts, as written. */
  lines: string[];
  /** Repository paths that it runs as programs, or hands to an interpreter or a runner. */
  programFiles: Set<string>;
}

/** False for a command that is plainly one program, or one package script that is. */
export function mayHaveSteps({ calls, lines }: ResolvedCommand): boolean {
  const startsSeveral = calls.some(({ name }) => /^(?:g?make|turbo|lerna)$/.test(name));
  return (
    startsSeveral ||
    new Set(lines).size > 2 ||
    new Set(calls.map(({ folder }) => folder)).size > 2 ||
    lines.some((line) => /&&|[|;\n]/.test(line))
  );
}

export interface PlacedCall extends Call {
  /** The repository folder that it runs in, as far as can be told. */
  folder: string;
}
