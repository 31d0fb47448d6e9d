import { nameOf } from "../core/paths.ts";
import { textsOf } from "../shell/arg.ts";
import type { SimpleCommand } from "../shell/command.ts";
import { matchesGlob } from "../shell/glob.ts";

/** A tool's name, then its arguments. */
export type Words = [tool: string, ...args: string[]];

/** The ways to read a command: as it is, and as the script or package binary that it starts. */
export function readingsOf({ name, args }: SimpleCommand): Words[] {
  const texts = textsOf(args);
  const own: Words = [toolOf(name), ...texts];
  if (!/^(?:python[\d.]*|node|php|ruby|bun|pnpm|yarn)$/.test(name)) return [own];
  const at = texts.findIndex((text) => !text.startsWith("-"));
  return at < 0 ? [own] : [own, [toolOf(nameOf(texts[at] ?? "")), ...texts.slice(at + 1)]];
}

/** Without the version that npx takes. */
function toolOf(name: string): string {
  return name.replace(/@[^@]*$/, "");
}

/**
 * Matches words against a phrase such as "npm|pnpm publish !--pack", and gives the words that matched.
 *
 * The phrase names the tool and then its verbs, in order, each as globs parted by `|`. Options may come between them,
 * and `...` lets any words do so. An option in the phrase must be given, anywhere; after `!` it must not be.
 */
export function matchPhrase(phrase: string, [tool, ...args]: Words): string | undefined {
  if (!phrase.includes(tool)) return undefined;
  const [tools = "", ...terms] = phrase.split(" ");
  if (!tools.split("|").includes(tool)) return undefined;
  const isGiven = (term: string): string | undefined =>
    args.find((arg) => matchesTerm(term, arg.replace(/^(--[^=]*)=.*/s, "$1")));
  if (terms.some((term) => term.startsWith("!") && isGiven(term.slice(1)))) return undefined;
  const flags = terms.filter((term) => term.startsWith("-")).map(isGiven);
  const verbs = matchVerbs(
    terms.filter((term) => !/^[-!]/.test(term)),
    args,
  );
  return verbs && !flags.includes(undefined) ? [tool, ...verbs, ...flags].join(" ") : undefined;
}

function matchVerbs([term, ...terms]: string[], args: string[], skipsAny = false): string[] | undefined {
  if (term === undefined) return [];
  if (term === "...") return matchVerbs(terms, args, true);
  // No verb comes this late, and the bound keeps the search short.
  for (const [at, arg] of args.slice(0, 24).entries()) {
    if (/^[-+]/.test(arg)) continue;
    const later = matchesTerm(term, arg) ? matchVerbs(terms, args.slice(at + 1)) : undefined;
    if (later) return [arg, ...later];
    const mayBeValue = /^-[^=]+$/.test(args[at - 1] ?? "");
    if (!mayBeValue && !skipsAny) return undefined;
  }
  return undefined;
}

function matchesTerm(term: string, word: string): boolean {
  return term.split("|").some((glob) => (/[*[]/.test(glob) ? matchesGlob(glob, word) : glob === word));
}

/** It only prints help, or what it would do. */
export function isDryRun(words: Words): boolean {
  return words.some((word) => /^(?:--?help|--dry-?run(?:=(?!false|none).*)?|--what-if|--preview-only)$/s.test(word));
}
