import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { SimpleCommand } from "../shell/command.ts";
import { searchIn } from "../shell/find.ts";
import type { Effect } from "./effects.ts";
import { judgeNested } from "./nested.ts";
import type { GuardedCheckout, Place } from "./place.ts";
import { isRebuilt, looksBuilt } from "./rebuilt.ts";
import { ask, type Ruling, shown } from "./ruling.ts";
import { isUnder, labelOf, reaches, type Target, takesAll, targetOf } from "./target.ts";
import { judgeLoss, lostTo } from "./unsaved.ts";

export async function judgeDeletion(effect: Effect, command: SimpleCommand, place: Place): Promise<Ruling | undefined> {
  if (effect.kind !== "delete") return undefined;
  const target = targetOf(effect, command.folder);
  const search = searchIn(effect.path);
  const action = `${shown(command.name)} ${search ? "could delete files under" : "would delete"} ${shown(labelOf(effect))}`;
  if (!target) {
    const isSweeping = search
      ? !search.narrowed || effect.recursive
      : effect.recursive || effect.path.text.endsWith("*");
    if (!isSweeping || looksBuilt(effect.path.text)) return undefined;
    return ask("rollback.unknown-target", `${action}, and where that is cannot be told before it runs.`);
  }

  const checkout = checkoutOf(target, command, place);
  const repository = [checkout, place.checkout(place.cwd)].find((each) => each && takesHistory(target, each));
  if (repository) return ask("rollback.repository", `${action}, and the repository's history with it.`);
  if (checkout) {
    if (isRebuilt(target.base.slice(checkout.root.length))) return undefined;
    return (
      judgeLoss(command.name, await lostTo(target, checkout)) ??
      judgeNested(command.name, target, place, (each) => each !== checkout)
    );
  }

  const temp = tempFolderOf(target.base, place);
  if (temp !== undefined && !(temp === target.base && takesAll(target))) {
    // A clone there is scratch work, but a worktree belongs to a project.
    return takesAll(target) ? judgeNested(command.name, target, place, (each) => each.isLinked()) : undefined;
  }
  if (isUnder(target.base, place.cwd) && isRebuilt([target.base.slice(place.cwd.length), ...target.globs].join("/"))) {
    return undefined;
  }
  if (isUnder(target.base, place.home)) return ask("rollback.delete-home", `${action}, in the home folder.`);
  const where = temp === undefined ? "outside the repository" : "which other programs share";
  return ask("rollback.delete-outside", `${action}, ${where}.`);
}

/** Replacing a settings file of the system or the user loses it as surely as deleting it. */
export function judgeOverwrite(effect: Effect, command: SimpleCommand, place: Place): Ruling | undefined {
  const target = effect.kind === "overwrite" ? targetOf(effect, command.folder) : undefined;
  if (!target || target.globs.length > 0) return undefined;
  const { base } = target;
  const isSettings = /^(?:\/private)?\/(?:etc|boot)\//.test(base) || base.startsWith(`${place.home}/.`);
  if (!isSettings || base.startsWith(`${place.home}/.cache/`) || checkoutOf(target, command, place)) return undefined;
  if (tempFolderOf(base, place) !== undefined || !existsSync(base) || !statSync(base).isFile()) return undefined;
  return ask("rollback.overwrite", `This would replace all that ${shown(base)} holds.`);
}

/**
 * The checkout whose state decides. Tools keep checkouts of their own, such as ~/.nvm, so one counts only if the
 * command works in it or it is in a temp folder. A home folder kept in Git is still the home folder.
 */
function checkoutOf(target: Target, { folder }: SimpleCommand, place: Place): GuardedCheckout | undefined {
  const isInside = target.globs.length > 0 || target.search !== undefined || target.base === folder;
  const checkout = place.checkout(isInside ? target.base : dirname(target.base));
  if (!checkout || isUnder(place.home, checkout.root)) return undefined;
  const isWorkedIn = [place.cwd, folder].some((each) => {
    const root = each === undefined ? undefined : place.checkout(each)?.root;
    return root !== undefined && !isUnder(place.home, root) && isUnder(checkout.root, root);
  });
  return isWorkedIn || tempFolderOf(checkout.root, place) !== undefined ? checkout : undefined;
}

function takesHistory(target: Target, { root }: GuardedCheckout): boolean {
  const gitFolder = join(root, ".git");
  // Removing a stale lock is the usual fix after Git was killed.
  if (isUnder(target.base, gitFolder)) {
    const names = target.search?.groups.flat().map(({ value }) => value) ?? [];
    return ![target.base, ...target.globs, ...names].some((name) => name.endsWith(".lock"));
  }
  return reaches(target, join(gitFolder, "HEAD"));
}

/** The home folder is not temporary, even where it lies in a temp folder. */
export function tempFolderOf(path: string, { tempFolders, home }: Place): string | undefined {
  return tempFolders.find((temp) => isUnder(path, temp) && !(isUnder(path, home) && isUnder(home, temp)));
}
