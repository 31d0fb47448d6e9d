import { stripVTControlCharacters } from "node:util";
import { knownSecretFinder } from "./known-secrets.ts";
import { maskDiff, withoutSigns } from "./mask-diff.ts";
import { isPlaceholder, looksGenerated } from "./placeholders.ts";
import { findSecretAssignments } from "./secret-assignments.ts";
import { findSecretOptions } from "./secret-options.ts";
import { occurrencesOf, replaceSpans, type Span, spansByPart } from "./spans.ts";

export { REDACTED } from "./spans.ts";

/** Shapes that secretlint misses, and the commonest keys, which must be caught without it. The first group stays. */
const PATTERNS = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\w\s+/=:,\\-]*?(?:-----END [A-Z ]{1,50}-----|(?=[^\w\s+/=:,\\-])|$)/g,
  /(\bauthorization["']?\s{0,3}[:=]\s{0,3}["']?(?:(?:bearer|basic|token) )?)[\w.~+/=-]{8,}/gi,
  /(\bBearer )[\w.~+/=-]{16,}/g,
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,200}(?=@)/g,
  /(\bjdbc:oracle:\w{1,10}:\w{1,100}\/)[^\s@]{1,200}(?=@)/g,
  /(\b\w{1,60}:)[^\s/:@]{1,200}(?=@(?:tcp|unix)\()/g,
  /(<(?:password|passphrase|secret|api_?key)>)[^<\n]{1,200}(?=<\/)/gi,
  /(\b(?:identified (?:with \w{1,40} )?by|(?:with|encrypted|login) password) ')[^'\n]{1,200}(?=')/gi,
  /(\s-pass(?:in|out|word)? ["']?pass:)[^\s"']{1,200}/g,
  /()\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,}/g,
  /()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /()(?<![A-Za-z0-9])(?:gh[pousr]_|npm_|hf_|sk-|[sr]k_live_|shp[a-z]{2}_|lin_api_)[A-Za-z0-9]{24,}/g,
  /()(?<![A-Za-z0-9])(?:github_pat_|glpat-|sk-(?:ant|proj|svcacct|admin)-|xox[abpor]-|xapp-|AIza)[\w-]{20,}/g,
];
/** Every credential that secretlint knows is at least this long, so shorter text need not load it. */
const MAY_HOLD_CREDENTIAL = /\S{20}/;
/** Each costs a search of the whole text. */
const MOST_VALUES_FOLLOWED = 100;

export interface Redact {
  (text: string): Promise<string>;
  /** All but the rarer providers' keys, which are too slow to look for in the names of a hundred thousand tests. */
  quickly(text: string): string;
  /** A program's arguments, where one word can tell that the next is a password. As thorough as `quickly`. */
  words(words: readonly string[]): string[];
  /** Keeps each line and its colour codes, so that no change is lost. */
  diff(diff: string): Promise<string>;
  /** The exact strings that it was given to mask. */
  secrets(): readonly string[];
}

/** Masks the given values and anything shaped like a credential. Colour codes go first, since they can split one. */
export function redactor(secrets: readonly string[]): Redact {
  const findKnown = knownSecretFinder(secrets);
  const findQuickly = (text: string): Span[] => [...findKnown(text), ...findShapes(text)];
  const findAll = async (text: string): Promise<Span[]> => {
    const shapes = findShapes(text);
    const spans = [...findKnown(text), ...shapes, ...knownSecretFinder(distinctive(text, shapes))(text)];
    const rest = replaceSpans(text, spans);
    if (!MAY_HOLD_CREDENTIAL.test(rest)) return spans;
    const { findCredentials } = await import("./credentials.ts");
    return [...spans, ...[...new Set(await findCredentials(rest))].flatMap((found) => occurrencesOf(found, text))];
  };
  const fully = async (raw: string): Promise<string> => {
    const text = stripVTControlCharacters(raw);
    return replaceSpans(text, await findAll(text));
  };
  const quickly = (raw: string): string => {
    const text = stripVTControlCharacters(raw);
    return replaceSpans(text, findQuickly(text));
  };
  return Object.assign(fully, {
    quickly,
    words: (words: readonly string[]): string[] => {
      const spans = spansByPart(words, findSecretOptions(lineOf(words)));
      return words.map((word, at) => quickly(replaceSpans(word, spans[at] ?? [])));
    },
    diff: async (diff: string): Promise<string> => maskDiff(diff, await findAll(withoutSigns(diff))),
    secrets: () => secrets,
  });
}

/** The secrets that a text shows by their shape or place, and that are unlikely to be a word elsewhere. */
export function secretsShownIn(text: string): string[] {
  return distinctive(text, findShapes(text));
}

function distinctive(text: string, spans: readonly Span[]): string[] {
  const values = spans.map(({ start, end }) => text.slice(start, end));
  const generated = values.filter((value) => value.length >= 8 && looksGenerated(value) && !/\s/.test(value));
  return [...new Set(generated)].slice(0, MOST_VALUES_FOLLOWED);
}

function findShapes(text: string): Span[] {
  const spans = [...findSecretOptions(text), ...findSecretAssignments(text)];
  for (const pattern of PATTERNS) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start, end] = [match.index + (match[1]?.length ?? 0), pattern.lastIndex];
      if (!isPlaceholder(text.slice(start, end))) spans.push({ start, end });
    }
  }
  return spans;
}

/** Each word stays one word, at the same offset, with no need of quotes. */
function lineOf(words: readonly string[]): string {
  return words.map((word) => word.replace(/[\s"'`;|&]/g, "_")).join(" ");
}
