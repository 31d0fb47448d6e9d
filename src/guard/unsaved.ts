import { join } from "node:path";
import { count } from "../core/words.ts";
import type { GuardedCheckout } from "./place.ts";
import { ask, type Ruling, shown } from "./ruling.ts";
import { reaches, type Target } from "./target.ts";

/** The unsaved files that a deletion reaches. What is staged lies in the index, which only `takesIndex` loses. */
export async function lostTo(target: Target, checkout: GuardedCheckout, takesIndex = false): Promise<string[]> {
  const { staged, modified, untracked, ignored } = await checkout.unsaved();
  return [...(takesIndex ? staged : []), ...modified, ...untracked, ...ignored].filter((path) =>
    reaches(target, join(checkout.root, path).replace(/\/$/, ""), path.endsWith("/")),
  );
}

/** Asks if an action loses any of a checkout's files. */
export function judgeLoss(action: string, lost: string[]): Ruling | undefined {
  const [first, ...others] = new Set(lost);
  if (first === undefined) return undefined;
  const more = others.length > 0 ? ` and ${count(others.length, "other file")}` : "";
  return ask("rollback.unsaved", `${shown(action)} would lose uncommitted work in ${shown(first)}${more}.`);
}
