import { type NormalizedCommand, runsTasks, type Word } from "./normalize-command.ts";

/** With one of these a command does nothing of what was proven. */
const ONLY_TELLS = ["--help", "--version", "--dry-run", "--check"];
const N_IS_A_DRY_RUN = ["sh", "bash", "make", "git", "rsync"];

/** The command of `avoid` that goes wrong, and what `prefer` adds to put it right. */
export interface Pattern extends NormalizedCommand {
  /** The other commands that the line must run, where the proof cannot tell which of them is at fault. */
  companions: NormalizedCommand[];
  cures: Pick<NormalizedCommand, "marks" | "via"> & {
    words: string[];
    commands: NormalizedCommand[];
    isElsewhere: boolean;
  };
}

/** Undefined where `avoid` runs no command. */
export function patternOf(
  avoid: readonly NormalizedCommand[],
  prefer: readonly NormalizedCommand[],
): Pattern | undefined {
  const [dropped, added] = [without(avoid, prefer), without(prefer, avoid)];
  const twinOf = (normalized: NormalizedCommand): NormalizedCommand | undefined =>
    added
      .filter(({ program }) => program.text === normalized.program.text)
      .toSorted((a, b) => without(normalized.words, a.words).length - without(normalized.words, b.words).length)[0];
  const culprit = dropped.find(twinOf) ?? dropped[0] ?? avoid.at(-1);
  if (culprit === undefined) return undefined;
  const twin = dropped.includes(culprit) ? twinOf(culprit) : undefined;
  const texts = ({ words }: NormalizedCommand): string[] => words.map(({ text }) => text);
  const cures = {
    marks: twin?.marks.filter((mark) => !hasMark(culprit, mark)) ?? [],
    words: twin ? without(texts(twin), texts(culprit)) : [],
    via: without(twin?.via ?? [], culprit.via),
    commands: added.filter((normalized) => normalized !== twin),
    isElsewhere: twin !== undefined && twin.folder !== culprit.folder,
  };
  // `sudo` or `python3` is part of the mistake only where nothing else tells the two apart.
  const isStartedAmiss = twin && without([{ ...twin, via: [] }], [{ ...culprit, via: [] }]).length === 0;
  return {
    ...culprit,
    via: isStartedAmiss ? without(culprit.via, twin.via) : [],
    companions: (added.length === 0 ? avoid : dropped).filter((normalized) => normalized !== culprit),
    cures,
  };
}

/** Whether a command is the pattern's, with perhaps more arguments. With `byText`, a file may be another of the same name. */
export function isInstance(pattern: NormalizedCommand, normalized: NormalizedCommand, byText: boolean): boolean {
  const isSame = (wanted: Word, word: Word): boolean =>
    wanted.path && word.path
      ? wanted.path === word.path || (byText && wanted.text === word.text)
      : wanted.text === word.text;
  if (!isSame(pattern.program, normalized.program) || !pattern.marks.every((mark) => hasMark(normalized, mark)))
    return false;
  if (!pattern.words.every((wanted) => normalized.words.some((word) => isSame(wanted, word)))) return false;
  if (!byText && pattern.project !== normalized.project) return false;
  const isExtra = (word: Word): boolean => word.role === "operand" && !pattern.words.some((each) => isSame(each, word));
  const leading = pattern.words.filter(({ role }) => role === "operand");
  // A bare `make` runs one task, and `make clean` another.
  if (runsTasks(pattern) && pattern.words.every(({ role }) => role === "value")) return !normalized.words.some(isExtra);
  // `git log push` is no push: nothing but a flag's value may come before the words that say what is done.
  let found = 0;
  for (const word of normalized.words.filter(({ role }) => role !== "value")) {
    const wanted = leading[found];
    if (wanted === undefined) break;
    if (isSame(wanted, word)) found++;
    else if (isExtra(word)) return false;
  }
  return found === leading.length;
}

/** Whether a command, or the line that it stands in, has or may have anything that `prefer` adds. */
export function isCured(
  pattern: Pattern,
  normalized: NormalizedCommand,
  line: readonly NormalizedCommand[],
  env: NodeJS.ProcessEnv,
): boolean {
  const { cures } = pattern;
  const dryRuns =
    normalized.via.some((each) => N_IS_A_DRY_RUN.includes(each)) && !normalized.words.some(isCommit) ? ["-n"] : [];
  const hasCure = (mark: string[]): boolean => {
    const [variable = "", value] = mark[0]?.split(/=(.*)/s) ?? [];
    if (value === undefined || hasMark(normalized, mark)) return hasMark(normalized, mark);
    // Another value of a variable that `avoid` leaves alone is not what was proven to fail.
    const sets = ({ marks }: NormalizedCommand): boolean => marks.some(([each]) => each?.startsWith(`${variable}=`));
    return !sets(pattern) && (sets(normalized) || env[variable] === value);
  };
  return (
    [...ONLY_TELLS, ...dryRuns].some((flag) => hasMark(normalized, [flag]) && !hasMark(pattern, [flag])) ||
    (cures.marks.length + cures.words.length > 0 && without(normalized.unknowns, pattern.unknowns).length > 0) ||
    (cures.isElsewhere && normalized.folder !== pattern.folder) ||
    cures.marks.some(hasCure) ||
    cures.via.some((each) => normalized.via.includes(each)) ||
    cures.words.some((text) => normalized.words.some((word) => word.text === text)) ||
    cures.commands.some((cure) => line.some((other) => other !== normalized && isInstance(cure, other, true)))
  );
}

/** Any instance of a pattern has each of its keys, so the rarest of them serves to look it up. */
export function keysOf({ program, words, marks }: NormalizedCommand): string[] {
  const lastPart = (text: string): string => (text.split("/").findLast(Boolean) ?? "").slice(0, 200);
  const parts = [...words.map(({ path, text }) => lastPart(path ?? text)), ...marks.flat()];
  return [...new Set([...parts.map((part) => `${lastPart(program.text)} ${part}`), lastPart(program.text)])];
}

/** Its -n skips the hooks. */
function isCommit({ text }: Word): boolean {
  return text === "commit";
}

function hasMark({ marks }: NormalizedCommand, mark: readonly string[]): boolean {
  return mark.every((part) => marks.some((each) => each.includes(part)));
}

function without<T>(items: readonly T[], others: readonly T[]): T[] {
  const known = new Set(others.map((other) => JSON.stringify(other)));
  return items.filter((item) => !known.has(JSON.stringify(item)));
}
