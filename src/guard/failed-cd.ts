import { relative } from "node:path";
import { realPathOf } from "../core/files.ts";
import type { FailedCd, SimpleCommand } from "../shell/command.ts";
import { effectsOf } from "./effects.ts";
import type { Place } from "./place.ts";
import { shown } from "./ruling.ts";
import { isFolder, isUnder, reaches, targetOf } from "./target.ts";

/** The name that the reader gives to what `mktemp` makes. */
const TEMPORARY = /XXX[^/]*$/;

/** The other folders in which a command may run, each with the words that say when. */
export function otherFoldersOf(
  { fallbacks }: SimpleCommand,
  mayFail: (cd: FailedCd) => boolean,
  place: Place,
): { folder: string; when: string }[] {
  return fallbacks
    .filter(({ failed }) => failed.every(mayFail))
    .map(({ folder, failed: [first] }) => {
      const named = first?.target === undefined ? "" : ` into ${shown(relative(place.cwd, first.target))}`;
      return { folder, when: `If the \`cd\`${named} fails, the rest still runs, in ${shown(folder)}.` };
    });
}

/** Tells whether the folder of a `cd` may be missing by the time that the line gets to it. */
export function failuresIn(commands: SimpleCommand[]): (cd: FailedCd) => boolean {
  const known = new Map<FailedCd, boolean>();
  return (cd) => {
    const { target, at } = cd;
    const mayFail = known.get(cd) ?? (target === undefined || !isThere(target, commands.slice(0, at)));
    known.set(cd, mayFail);
    return mayFail;
  };
}

function isThere(folder: string, earlier: SimpleCommand[]): boolean {
  const real = realPathOf(folder);
  for (const command of earlier.toReversed()) {
    for (const effect of command.remote ? [] : effectsOf(command)) {
      const isRemoval = effect.kind === "delete" || effect.kind === "move" || command.name === "rmdir";
      const target = isRemoval || command.name === "mkdir" ? targetOf(effect, command.folder) : undefined;
      if (target && (isRemoval ? reaches(target, real, true) : isUnder(target.base, real))) return !isRemoval;
    }
  }
  return TEMPORARY.test(folder) || isFolder(real);
}
