import { mentionsIn } from "./mentions.ts";
import { isWithin, replaceFolder } from "./paths.ts";

/** Folders, each with the place that it has in a reality. The first that matches wins. */
export type Moves = readonly (readonly [from: string, to: string])[];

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

/** An install that was made through a link has that path in the first line of its launchers. */
export function relocateScript(text: string, moves: Moves): string {
  return relocate(
    text.replace(/^#!.*/gm, (line) => relocateAnySpelling(line, moves)),
    moves,
  );
}
