import { relative } from "node:path";
import { realPathOf } from "../core/files.ts";
import type { FailedCd, SimpleCommand } from "../shell/command.ts";
import { effectsOf } from "./effects.ts";
import type { Place } from "./place.ts";
import { shown } from "./ruling.ts";
import { isFolder, isUnder, reaches, type Target, targetOf } from "./target.ts";

/** The name that the reader gives to what `mktemp` makes. */
const TEMPORARY = /XXX[^/]*$/;

/** A command that makes or removes folders, by its index in the line. */
interface FolderChange {
  target: Target;
  removes: boolean;
  at: number;
}

/** The other folders in which a command may run, each with the words that say when. */
export function otherFoldersOf(
  { fallbacks }: SimpleCommand,
  mayFail: (cd: FailedCd) => boolean,
  place: Place,
): { folder: string; when: string }[] {
  return fallbacks
    .filter(({ folder, failed }) => isFolder(folder) && failed.every(mayFail))
    .map(({ folder, failed: [first] }) => {
      const named = first?.target === undefined ? "" : ` into ${shown(relative(place.cwd, first.target))}`;
      return { folder, when: `If the \`cd\`${named} fails, the rest still runs, in ${shown(folder)}.` };
    });
}

/** Tells whether the folder of a `cd` may be missing by the time that the line gets to it. */
export function failuresIn(commands: SimpleCommand[]): (cd: FailedCd) => boolean {
  const known = new Map<FailedCd, boolean>();
  let changes: FolderChange[] | undefined;
  return (cd) => {
    changes ??= commands.flatMap(changesBy);
    const mayFail = known.get(cd) ?? !isThere(cd, changes);
    known.set(cd, mayFail);
    return mayFail;
  };
}

function changesBy(command: SimpleCommand, at: number): FolderChange[] {
  return (command.remote ? [] : effectsOf(command)).flatMap((effect) => {
    const removes = effect.kind === "delete" || effect.kind === "move" || command.name === "rmdir";
    const target = removes || command.name === "mkdir" ? targetOf(effect, command.folder) : undefined;
    return target ? [{ target, removes, at }] : [];
  });
}

function isThere(cd: FailedCd, changes: FolderChange[]): boolean {
  if (cd.target === undefined) return false;
  const folder = realPathOf(cd.target);
  const last = changes.findLast(
    ({ target, removes, at }) => at < cd.at && (removes ? reaches(target, folder, true) : isUnder(target.base, folder)),
  );
  return last ? !last.removes : TEMPORARY.test(folder) || isFolder(folder);
}
