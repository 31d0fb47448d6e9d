import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { SimpleCommand } from "../shell/command.ts";

const SHELLS = /^(?:sh|bash|dash|zsh)$/;
const SCRIPT_RUNNERS = /^(?:npm|pnpm|yarn|bun)$/;
const SHORT_VERBS: Record<string, string> = { i: "install", t: "test", "run-script": "run" };
/** With one of these a command does nothing of what was proven. */
const ONLY_TELLS = ["--help", "--version", "--dry-run"];

export interface Word {
  text: string;
  /** From the root, where it names a file or folder of the repository. */
  path?: string;
  /** It follows a flag, so it may be that flag's value. */
  mayBeValue: boolean;
}

/** A command in a form that is the same for all the ways to type it. */
export interface Gist {
  program: Word;
  words: Word[];
  /** Each flag or assignment. One such as `-rf` is its letters. */
  marks: string[][];
  /** From the root. Undefined outside the repository. */
  folder: string | undefined;
}

/** The command of `avoid` that goes wrong, and what `prefer` adds to put it right. */
export interface Pattern extends Gist {
  cures: { marks: string[][]; words: string[]; commands: Gist[] };
}

export function gistOf({ program, name, args, assignments, folder }: SimpleCommand, root: string): Gist {
  const inRepository = (path: string): string | undefined =>
    /^\.\.(?:\/|$)/.test(relative(root, path)) ? undefined : relative(root, path);
  const wordOf = (text: string, mayBeValue = false): Word => {
    const path =
      folder === undefined || text === "" || text.length > 1000 ? undefined : inRepository(resolve(folder, text));
    return { text: text.replace(/^\.\//, ""), mayBeValue, ...(path && existsSync(join(root, path)) && { path }) };
  };
  const marks = Object.entries(assignments).map(([variable, value]) => [`${variable}=${value}`]);
  const words: Word[] = [];
  let afterFlag = false;
  for (const { text } of args.filter((arg) => arg.text !== "--")) {
    const [, flag, value] = /^(--?[A-Za-z][^=]*)(?:=(.*))?$/s.exec(text) ?? [];
    if (flag === undefined) words.push(wordOf(text, afterFlag));
    else marks.push(/^-[A-Za-z]{2,4}$/.test(flag) ? [...flag.slice(1)].map((letter) => `-${letter}`) : [flag]);
    if (value !== undefined) words.push(wordOf(value, true));
    afterFlag = flag !== undefined && value === undefined;
  }
  const gist = { marks, folder: folder && inRepository(folder) };
  // `sh x.sh` is `./x.sh`, and `npm run test` is `npm t`.
  if (SHELLS.test(name) && words[0]) return { ...gist, program: words[0], words: words.slice(1) };
  const verb = SCRIPT_RUNNERS.test(name)
    ? words.find(({ mayBeValue }, at) => !mayBeValue || /^run/.test(words[at]?.text ?? ""))
    : undefined;
  if (verb) Object.assign(verb, { text: SHORT_VERBS[verb.text] ?? verb.text });
  const own = /(?:^|\/)(?:\.bin|bin)\//.test(program) || !program.includes("/") ? undefined : wordOf(program);
  const bare = { text: name.replace(/^(python|pip)[\d.]*$/, "$1"), mayBeValue: false };
  return {
    ...gist,
    program: own?.path || program.startsWith("./") ? (own ?? bare) : bare,
    words: words.filter((word) => word !== verb || word.text !== "run"),
  };
}

/** Undefined where `avoid` runs no command. */
export function patternOf(avoid: readonly Gist[], prefer: readonly Gist[]): Pattern | undefined {
  const isAmong = (gist: Gist, others: readonly Gist[]): boolean =>
    others.some((other) => JSON.stringify(other) === JSON.stringify(gist));
  const [dropped, added] = [
    avoid.filter((gist) => !isAmong(gist, prefer)),
    prefer.filter((gist) => !isAmong(gist, avoid)),
  ];
  const twinOf = (gist: Gist): Gist | undefined => added.find(({ program }) => program.text === gist.program.text);
  const culprit = dropped.find(twinOf) ?? dropped[0] ?? avoid.at(-1);
  if (culprit === undefined) return undefined;
  const twin = dropped.includes(culprit) ? twinOf(culprit) : undefined;
  const { words } = culprit;
  const cures = {
    marks: twin?.marks.filter((mark) => !hasMark(culprit, mark)) ?? [],
    words: twin?.words.map(({ text }) => text).filter((text) => !words.some((word) => word.text === text)) ?? [],
    commands: added.filter((gist) => gist !== twin),
  };
  return { ...culprit, cures };
}

/** Whether a command is the pattern's, with perhaps more arguments. With `byText`, a file may be another of the same name. */
export function isInstance(pattern: Omit<Gist, "folder">, gist: Gist, byText: boolean): boolean {
  const isSame = (wanted: Word, word: Word): boolean =>
    wanted.path && word.path
      ? wanted.path === word.path || (byText && wanted.text === word.text)
      : wanted.text === word.text;
  if (!isSame(pattern.program, gist.program) || !pattern.marks.every((mark) => hasMark(gist, mark))) return false;
  if (!pattern.words.every((wanted) => gist.words.some((word) => isSame(wanted, word)))) return false;
  // `git log push` is no push: nothing but a flag's value may come before the words that say what is done.
  const leading = pattern.words.filter(({ mayBeValue }) => !mayBeValue);
  let found = 0;
  for (const word of gist.words) {
    const wanted = leading[found];
    if (wanted === undefined) break;
    if (isSame(wanted, word)) found++;
    else if (!word.mayBeValue && !pattern.words.some((each) => isSame(each, word))) return false;
  }
  return found === leading.length;
}

/** Whether a command, or the line that it stands in, has anything that `prefer` adds. */
export function isCured({ cures, marks }: Pattern, gist: Gist, line: readonly Gist[]): boolean {
  const tellsOnly = ONLY_TELLS.some((flag) => hasMark(gist, [flag]) && !hasMark({ marks }, [flag]));
  return (
    tellsOnly ||
    cures.marks.some((mark) => hasMark(gist, mark)) ||
    cures.words.some((text) => gist.words.some((word) => word.text === text)) ||
    cures.commands.some((cure) => line.some((other) => other !== gist && isInstance(cure, other, true)))
  );
}

/** Any instance of a pattern has each of its keys, so the rarest of them serves to look it up. */
export function keysOf({ program, words, marks }: Omit<Gist, "folder">): string[] {
  const lastPart = ({ text }: Word): string => text.replace(/.*\/(?=.)|\/$/gs, "").slice(0, 200);
  const parts = [...words.map((word) => lastPart({ ...word, text: word.path ?? word.text })), ...marks.flat()];
  return [...new Set([...parts.map((part) => `${lastPart(program)} ${part}`), lastPart(program)])];
}

function hasMark({ marks }: Pick<Gist, "marks">, mark: readonly string[]): boolean {
  return mark.every((part) => marks.some((each) => each.includes(part)));
}
