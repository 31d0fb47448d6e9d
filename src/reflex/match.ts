import type { Lesson } from "../core/lesson.ts";
import { isWithin } from "../core/paths.ts";
import { baseOf, EVERYWHERE, isLiteral, matchesFile, reachesInto } from "../lesson/scope.ts";
import type { NormalizedCommand } from "./normalize-command.ts";
import { isCured, isInstance, type Pattern } from "./pattern.ts";

/** A compiled reflex. It is stored, so that a look-up needs no lesson. */
export interface Reflex extends Pick<Lesson, "scope" | "folder"> {
  pattern?: Pattern;
  /** For a patch lesson, in place of a pattern. */
  trigger?: { file: string; code: string };
}

/** `env` holds the variables that the line inherits, where they are known. */
export function matchesLine(reflex: Reflex, line: readonly NormalizedCommand[], env: NodeJS.ProcessEnv = {}): boolean {
  const { pattern, scope, folder } = reflex;
  if (!pattern?.companions.every((wanted) => line.some((normalized) => isInstance(wanted, normalized, true))))
    return false;
  return line.some((normalized) => {
    const here = normalized.folder;
    if (here === undefined || !pattern.via.every((each) => normalized.via.includes(each))) return false;
    const isInside = scope.some(
      (glob) => baseOf(glob) !== "" && !isLiteral(glob) && isWithin(here, baseOf(glob)) && reachesInto(glob, here),
    );
    const namesScope = (): boolean =>
      [normalized.program, ...normalized.words].some(
        ({ path }) => path && scope.some((glob) => matchesFile(glob, path) || baseOf(glob) === path),
      );
    const inScope =
      here === folder || here === pattern.folder || scope.includes(EVERYWHERE) || isInside || namesScope();
    return inScope && isInstance(pattern, normalized, isInside) && !isCured(pattern, normalized, line, env);
  });
}

/** Whether an edit brings in the code. White space does not count. */
export function matchesEdit({ trigger }: Reflex, written: string, replaced: string): boolean {
  const squeezed = (text: string): string => text.replace(/\s+/g, "");
  const code = squeezed(trigger?.code ?? "");
  return code !== "" && squeezed(written).split(code).length > squeezed(replaced).split(code).length;
}

export function editKey(file: string): string {
  return `\n${file}`;
}
