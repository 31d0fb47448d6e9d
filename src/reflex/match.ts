import { join } from "node:path";
import type { Lesson } from "../core/lesson.ts";
import { isWithin } from "../core/paths.ts";
import { baseOf, EVERYWHERE, isLiteral, matchesFile, reachesInto } from "../lesson/scope.ts";
import type { SimpleCommand } from "../shell/command.ts";
import { readLine } from "../shell/read.ts";
import { type Gist, gistOf, isCured, isInstance, type Pattern } from "./pattern.ts";

/** These only set the scene for a command. */
const SCENERY = /^(?:|cd|pushd|popd|set|echo|printf|true|false|:|exit|test|\[|sleep)$/;

/** A compiled reflex. It is stored, so that a look-up needs no lesson. */
export interface Reflex extends Pick<Lesson, "scope" | "folder"> {
  pattern?: Pattern;
  /** For a patch lesson, in place of a pattern. */
  trigger?: { file: string; code: string };
}

export function gistsOf(commands: readonly SimpleCommand[], root: string): Gist[] {
  return commands.filter(({ name, remote }) => !remote && !SCENERY.test(name)).map((command) => gistOf(command, root));
}

/** For a line that is stored, and whose variables are not known. */
export function gistsOfLine(line: string, root: string, folder: string): Gist[] {
  return gistsOf(readLine(line, { cwd: join(root, folder), home: "/~", env: {} }).commands, root);
}

export function matchesLine({ pattern, scope, folder }: Reflex, line: readonly Gist[]): boolean {
  if (pattern === undefined) return false;
  return line.some((gist) => {
    const here = gist.folder;
    if (here === undefined) return false;
    const isInside = scope.some(
      (glob) => baseOf(glob) !== "" && !isLiteral(glob) && isWithin(here, baseOf(glob)) && reachesInto(glob, here),
    );
    const namesScope = [gist.program, ...gist.words].some(
      ({ path }) => path && scope.some((glob) => matchesFile(glob, path) || baseOf(glob) === path),
    );
    const inScope = here === folder || here === pattern.folder || scope.includes(EVERYWHERE) || isInside || namesScope;
    return inScope && isInstance(pattern, gist, isInside) && !isCured(pattern, gist, line);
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
