import { count } from "../core/words.ts";
import { ask, type Ruling, shown } from "./ruling.ts";

/** Asks if an action loses any of a checkout's files. */
export function judgeLoss(action: string, lost: string[]): Ruling | undefined {
  const [first, ...others] = new Set(lost);
  if (first === undefined) return undefined;
  const more = others.length > 0 ? ` and ${count(others.length, "other file")}` : "";
  return ask("rollback.unsaved", `${shown(action)} would lose uncommitted work in ${shown(first)}${more}.`);
}
