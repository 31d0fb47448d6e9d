import { occurrencesOf, type Span } from "./spans.ts";

/** The hash shifts by 4 bits a character, so that it forgets all but the last 8. */
const WINDOW = 8;
const MOST_PLACES_A_HASH = 4;
/** A shorter run of plain letters may be a word that the secret happens to hold, as in "mysecretpassword". */
const SHORTEST_PLAIN_PIECE = 12;
const SHORTEST_CUT_PIECE = 3;
const LONGEST_CUT_PIECE = 40;
const IN_WORD = /[A-Za-z\d]/;
const IN_NAME = /[\w/]/;
/** How pytest, unittest, Vitest, Node and RSpec mark what they leave out of a value. */
const ELLIPSIS = /\.{3,}|…|\[\d{1,9} chars\]/g;
const CHANGE_OF_CLASS = /[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g;
const PATH = /^[~.]{0,2}\/[\w.@-]+\/[\w./@ -]+$/;
/** Most of a URL or of a JSON document is not secret. */
const STRUCTURED = /:\/\/|%3A%2F%2F|^\s*[{"]/;
/** What a runner puts between the parts of a value that it wraps, or around the part that differs. */
const GAP = /^[\s"'+|[\]\\]{1,40}(?:E\s{1,40}["']?)?/;

interface Place {
  secret: string;
  offset: number;
}

type Piece = Span & Place;

/** Finds the given secrets, whole or in pieces, in time linear in the text. */
export function knownSecretFinder(secrets: readonly string[]): (text: string) => Span[] {
  if (secrets.length === 0) return () => [];
  const divisible = secrets.filter((secret) => !PATH.test(secret));
  const index = indexOfWindows(divisible);
  return (text) => [
    ...secrets.flatMap((secret) => occurrencesOf(secret, text)),
    ...piecesIn(text, index)
      .filter((piece) => isTelling(text, piece))
      .flatMap((piece) => [{ start: piece.start, end: piece.end }, ...remainderOf(text, piece)]),
    ...abbreviationsIn(text, divisible),
  ];
}

function indexOfWindows(secrets: readonly string[]): Map<number, Place[]> {
  const index = new Map<number, Place[]>();
  for (const secret of secrets) {
    for (let [offset, hash] = [0, 0]; offset < secret.length; offset++) {
      hash = (hash << 4) ^ secret.charCodeAt(offset);
      if (offset < WINDOW - 1) continue;
      const places = index.get(hash) ?? [];
      if (places.length < MOST_PLACES_A_HASH) index.set(hash, [...places, { secret, offset }]);
    }
  }
  return index;
}

/** Each longest stretch that the text shares with a secret. */
function piecesIn(text: string, index: ReadonlyMap<number, Place[]>): Piece[] {
  const pieces: Piece[] = [];
  let [hash, reached] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    hash = (hash << 4) ^ text.charCodeAt(at);
    const places = at < reached ? undefined : index.get(hash);
    if (places === undefined) continue;
    for (const { secret, offset } of places) {
      let [before, after] = [0, 0];
      while (before <= offset && text[at - before] === secret[offset - before]) before++;
      if (before < WINDOW) continue;
      while (offset + after < secret.length && text[at + after] === secret[offset + after]) after++;
      pieces.push({ start: at - before + 1, end: at + after, secret, offset: offset - before + 1 });
      reached = Math.max(reached, at + after);
    }
  }
  return pieces;
}

function isTelling(text: string, { start, end, secret }: Piece): boolean {
  const piece = text.slice(start, end);
  const changes = piece.match(CHANGE_OF_CLASS)?.length ?? 0;
  if (STRUCTURED.test(secret)) return changes >= 3;
  const isComparedLine = / [-+] $/.test(text.slice(Math.max(0, start - 3), start)) && !IN_NAME.test(text[end] ?? "");
  if (changes >= 2 || isComparedLine) return true;
  // A test's file, which a later run must name, may share several words with a password.
  const isInName = IN_NAME.test(`${text[start - 1] ?? ""}${text[end] ?? ""}`);
  const words = piece.split(/[\W_]+/);
  const letters = words.join("").length;
  return (
    letters >= SHORTEST_PLAIN_PIECE * (isInName ? 2 : 1) || words.some(({ length }) => length >= SHORTEST_PLAIN_PIECE)
  );
}

/** The rest of a secret that was split, however short it is. */
function remainderOf(text: string, { start, end, secret, offset }: Piece): Span[] {
  const rest = secret.slice(offset + end - start);
  const from = end + (GAP.exec(text.slice(end, end + 90))?.[0].length ?? 0);
  return rest !== "" && text.startsWith(rest, from) ? [{ start: from, end: from + rest.length }] : [];
}

/** A secret's start before an ellipsis, and its end after one. */
function abbreviationsIn(text: string, secrets: readonly string[]): Span[] {
  const spans: Span[] = [];
  for (const { index, 0: mark } of text.matchAll(ELLIPSIS)) {
    const after = index + mark.length;
    const head = headBefore(text.slice(Math.max(0, index - LONGEST_CUT_PIECE), index), secrets);
    const tail = tailAfter(text.slice(after, after + LONGEST_CUT_PIECE), secrets);
    const counts = (piece: string, beside = ""): boolean =>
      piece.length >= SHORTEST_CUT_PIECE &&
      (/["']/.test(beside) || (head !== "" && tail !== "") || !/^[A-Za-z]?[a-z]*$|:\/\//.test(piece));
    if (counts(head, text[index - head.length - 1])) spans.push({ start: index - head.length, end: index });
    if (counts(tail, text[after + tail.length])) spans.push({ start: after, end: after + tail.length });
  }
  return spans;
}

function headBefore(left: string, secrets: readonly string[]): string {
  for (let at = 0; at < left.length; at++) {
    const head = left.slice(at);
    if (!IN_WORD.test(left[at - 1] ?? "") && secrets.some((secret) => secret.startsWith(head))) return head;
  }
  return "";
}

function tailAfter(right: string, secrets: readonly string[]): string {
  for (let at = right.length; at > 0; at--) {
    const tail = right.slice(0, at);
    if (!IN_WORD.test(right[at] ?? "") && secrets.some((secret) => secret.endsWith(tail))) return tail;
  }
  return "";
}
