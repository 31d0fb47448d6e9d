import { folderOf, inFolder, upwardFrom } from "../core/paths.ts";
import {
  type IndexedLesson,
  lessonNumbered,
  matchWords,
  type SearchLimits,
  scopesAt,
  scopesUnder,
} from "../store/lessons.ts";
import type { Store } from "../store/open.ts";
import { digestToken } from "./record-index.ts";
import { EVERYWHERE, isLiteral, matchesFile, reachesInto } from "./scope.ts";
import { lineDigests, wordDigest, wordsIn } from "./signature.ts";

const MOST_LINES_READ = 400;
const MOST_TERMS = 48;
/** A long text shares a word or two with almost anything. */
const TERMS_PER_MATCH = 4;
const ENOUGH_MATCHES = 3;

export interface ScopeTarget {
  path: string;
  isFolder: boolean;
  /** Of a folder, only the lessons that are about it or about all of a folder above it. */
  shallow?: boolean;
}

/** The proven lessons for some paths, best first: the narrowest scope, then the highest confidence. It reads only as far as it is asked. */
export function* lessonsInScope(store: Store, targets: readonly ScopeTarget[]): Generator<IndexedLesson> {
  const seen = new Set<number>();
  const queues = new Set(targets.map((target) => numbersFor(store, target)));
  while (queues.size > 0) {
    for (const queue of queues) {
      const { done, value } = queue.next();
      if (done) queues.delete(queue);
      else if (!seen.has(value) && seen.add(value)) yield lessonNumbered(store, value);
    }
  }
}

function* numbersFor(store: Store, { path, isFolder, shallow }: ScopeTarget): Generator<number, void> {
  for (const base of upwardFrom(isFolder ? path : folderOf(path))) {
    for (const { glob, lesson } of scopesAt(store, base, isFolder ? undefined : path)) {
      if (
        isFolder &&
        shallow &&
        glob !== inFolder(base, EVERYWHERE) &&
        (base !== path || base === "" || isLiteral(glob))
      )
        continue;
      if (isFolder ? reachesInto(glob, path) : matchesFile(glob, path)) yield lesson;
    }
  }
  if (isFolder && !shallow) for (const { lesson } of scopesUnder(store, path)) yield lesson;
}

/** The lessons whose failure printed one of these very lines. */
export function lessonsForFailure(store: Store, output: string, within: SearchLimits): IndexedLesson[] {
  const lines = output.split("\n");
  const read =
    lines.length > MOST_LINES_READ
      ? [...lines.slice(0, MOST_LINES_READ / 2), ...lines.slice(-MOST_LINES_READ / 2)]
      : lines;
  const digests = lineDigests(read).map(digestToken);
  return digests.length === 0 ? [] : matchWords(store, digests.join(" OR "), within).map(({ indexed }) => indexed);
}

/** Takes a few words, or a pasted error. Nothing in the text is query syntax. */
export function searchLessons(store: Store, text: string, within: SearchLimits): IndexedLesson[] {
  const words = wordsIn(text).slice(0, MOST_TERMS);
  const terms = words.map((word) => `("${word}" OR ${digestToken(wordDigest(word))})`);
  const found = lessonsForFailure(store, text, within);
  if (terms.length > 0) {
    const withAll = matchWords(store, terms.join(" AND "), within);
    const needed = Math.min(ENOUGH_MATCHES, Math.ceil(terms.length / TERMS_PER_MATCH));
    const matches =
      withAll.length + found.length > 0
        ? withAll
        : matchWords(store, terms.join(" OR "), within).filter(({ hits }) => hits >= needed);
    found.push(...matches.map(({ indexed }) => indexed));
  }
  return [...new Map(found.map((each) => [each.lesson.id, each])).values()].slice(0, within.limit);
}
