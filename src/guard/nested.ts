import { type Dirent, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { realPathOf } from "../core/files.ts";
import type { GuardedCheckout, Place } from "./place.ts";
import { isRebuilt } from "./rebuilt.ts";
import { ask, type Ruling, shown } from "./ruling.ts";
import { mayReachInto, reaches, type Target } from "./target.ts";
import { judgeLoss, lostTo } from "./unsaved.ts";

const MOST_FOLDERS = 10_000;

/**
 * Asks if a deletion reaches unsaved work in a worktree, clone or submodule, of which the checkout around it knows
 * nothing. `counts` picks the checkouts that matter.
 */
export async function judgeNested(
  action: string,
  target: Target,
  place: Place,
  counts: (checkout: GuardedCheckout) => boolean | Promise<boolean>,
): Promise<Ruling | undefined> {
  for (const root of rootsUnder(target)) {
    const checkout = place.checkout(root);
    if (checkout?.root !== root || checkout.isDisposable || !(await counts(checkout))) continue;
    const name = relative(place.cwd, root) || ".";
    const takesHistory = reaches(target, join(root, ".git/HEAD"));
    try {
      const lost = await lostTo(target, checkout, takesHistory);
      const loss = judgeLoss(
        action,
        lost.map((path) => join(name, path)),
      );
      if (loss) return loss;
      const history = takesHistory ? await checkout.unsharedHistory() : undefined;
      if (history) return ask("rollback.repository", `${shown(action)} would lose ${history} in ${shown(name)}.`);
    } catch {
      if (takesHistory)
        return ask(
          "rollback.unsaved",
          `${shown(action)} would delete ${shown(name)}, and Git cannot tell what is unsaved there.`,
        );
    }
  }
  return undefined;
}

/** Nearest first. It follows no link, as no deletion does. */
function* rootsUnder(target: Target): Generator<string> {
  const folders = realPathOf(target.base) === target.base ? [target.base] : [];
  for (const folder of folders) {
    if (!mayReachInto(target, folder)) continue;
    for (const entry of entriesOf(folder)) {
      if (entry.name === ".git") yield folder;
      else if (entry.isDirectory() && !isRebuilt(entry.name) && folders.length < MOST_FOLDERS)
        folders.push(join(folder, entry.name));
    }
  }
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // What cannot be listed cannot be emptied either.
    return [];
  }
}
