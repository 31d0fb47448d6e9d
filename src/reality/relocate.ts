import { isUtf8 } from "node:buffer";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { mentionsIn } from "../core/mentions.ts";
import { isWithin, replaceFolder } from "../core/paths.ts";
import type { Dependency } from "./untracked-files.ts";

/** Folders, each with the place that it has in a reality. The first that matches wins. */
export type Moves = readonly (readonly [from: string, to: string])[];

/** Launchers, activation scripts and editable installs, which hold absolute paths. Poetry deletes those in a RECORD. */
const NAMES_PATHS =
  /^\/bin\/[^/]+$|\/\.bin\/[^/]+$|\.(?:pth|egg-link|dist-info\/RECORD)$|\/(?:_+editable_[^/]*\.py|pyvenv\.cfg|direct_url\.json|\.modules\.yaml|\.pnpm-workspace-state[^/]*)$/;

export function movesOf(dependency: Dependency, checkout: string, reality: string): Moves {
  return [
    [dependency.source, join(reality, dependency.path)],
    [checkout, reality],
    [dependency.origin, reality],
  ];
}

export function relocate(text: string, moves: Moves): string {
  return moves.reduce((moved, [from, to]) => replaceFolder(moved, from, to), text);
}

/** For what a person has written, which may name a folder through a link, from `~`, or escaped as in a URL. */
export function relocateAnySpelling(text: string, moves: Moves): string {
  const spellings = mentionsIn(text)
    .filter(({ real }) => moves.some(([from]) => isWithin(real, from)))
    .filter(({ spelled }) => !moves.some(([from]) => isWithin(spelled, from)))
    .map(({ spelled, real }) => [spelled, real] as const);
  return relocate(text, [...spellings, ...moves]);
}

/** A carried file, such as `.env`, as a reality needs it. Undefined where a plain copy will do. */
export function relocateSettings(content: Buffer, moves: Moves): Buffer | undefined {
  if (content.includes(0)) return undefined;
  const encoding = isUtf8(content) ? "utf8" : "latin1";
  const text = content.toString(encoding);
  const moved = relocateAnySpelling(text, moves);
  return moved === text ? undefined : Buffer.from(moved, encoding);
}

export function mayNamePaths(key: string): boolean {
  return NAMES_PATHS.test(key);
}

/** The file as a reality needs it, or undefined where a plain copy will do. */
export function relocateFile(content: Buffer, moves: Moves): string | undefined {
  if (content.includes(0)) return undefined;
  const text = content.toString();
  // An environment that was made through a link has that path in its launchers.
  const moved = relocate(
    text.replace(/^#!.*|^.*VIRTUAL_ENV=.*/gm, (line) => relocateAnySpelling(line, moves)),
    moves,
  );
  if (moved === text) return undefined;
  // A shebang cannot hold a space. This is the launcher that pip writes for such a path.
  return moved.replace(/^#!(\/.* .*\/bin\/python[\d.]*)$/m, `#!/bin/sh\n'''exec' "$1" "$$0" "$$@"\n' '''`);
}

/** Links within the project follow it into the reality. Those that leave it keep their target. */
export function relocateLink(target: string, key: string, dependency: Dependency, moves: Moves): string {
  if (isAbsolute(target)) return relocate(target, moves);
  const staysInside = isWithin(join("/top", dirname(dependency.path + key), target), "/top");
  return staysInside ? target : resolve(dirname(dependency.source + key), target);
}
