import { isPlaceholder, looksGenerated } from "./placeholders.ts";
import type { Span } from "./spans.ts";

/** One shell word. Each pattern ends with it, so the match tells where it stands. */
const WORD = String.raw`(?<word>"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"'\x60;|&]{1,500})`;
/** Between an option and its value: on a command line, or in a list of arguments as a program prints it. */
const THEN = String.raw`(?:[ \t]{1,8}(?:\\\n\s{0,40})?|["'],\s{0,40}(?=["']))`;
const OPTION_START = String.raw`(?<![^\s"'\x60[(])`;
/** The rest of one command, up to an option. */
const ARGUMENTS = String.raw`(?:[^\n|;&]|\\\n){0,300}`;

const NAMED_OPTION = new RegExp(
  `${OPTION_START}(?<name>--?(?:[a-z]{1,20}[-_.]){0,4}(?:[a-z]{0,12}passw(?:or)?d|passphrase|(?:store|key|require)?pass|pwd?|token|secret|(?:api|secret|access)[-_]?key))${THEN}${WORD}`,
  "gi",
);
/** These ask for a password or do without one, and take no value. */
const TAKES_NO_SECRET = /^--?(?:no|ask|with|without|skip|prompt|use|show|require|must|allow|reset|generate)[-_]/;
/** What follows an option's name in a sentence or in a usage text. */
const PROSE =
  /^(?:(?:flag|option|argument|parameter|switch|value|string|text|is|are|was|and|or|to|in|on|of|for|with|as|if|when|not|must|can|cannot|should|will|the|an?|so|but|from|instead|requires?d?|needs|here|too|first)[.,:)]?|[A-Z_]*(?:PASSWORD|PASS|TOKEN|SECRET|KEY|TEXT|STRING|VALUE)\]?|[A-Z][a-z]{1,3}|[:=]+)$/;

/** Programs that take a password after a one-letter option. */
const SHORT_OPTIONS = [
  [String.raw`(?:mysql|mariadb)[\w-]{0,12}|7za?`, "-p", "(?!(?:rint0?|erm|ath|rune)\\b|no:)"],
  [
    String.raw`mongo(?:sh|dump|restore|import|export|(?= [^\n]{0,80}-u))|(?:docker|podman|az|oc|cf|registry) login`,
    "-p",
    THEN,
  ],
  ["sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub", "-P", THEN],
  ["(?:redis|valkey)-cli", "-a", THEN],
  ["ldap(?:search|add|modify|delete|whoami)", "-w", THEN],
].map(([programs, option, then]) => {
  const program = String.raw`(?<![\w-])(?:${programs})(?=[\s"'])`;
  const pattern = String.raw`${option}(?<=${program}${ARGUMENTS}[\s"']${option})${then}${WORD}`;
  return { program: new RegExp(program), pattern: new RegExp(pattern, "g") };
});
const SSHPASS = new RegExp(`\\bsshpass${THEN}["']?-p${THEN}?${WORD}`, "g");
const PORTS = /^[\d.]+:[\d:]+(?:\/\w+)?$/;

const USER_OPTION = new RegExp(
  String.raw`${OPTION_START}(?<name>--(?:proxy-)?user|--(?:basic-)?auth|-[A-Za-z]{0,5}u|-[Ua])(?:=|${THEN})?(?:(?<quote>["'])[^\s:"']{1,100}:(?<quoted>[^"'\n]{1,500})|(?!-)[\w.@$\{}\\-]{1,100}:${WORD})`,
  "g",
);
const HTTP_CLIENT = /(?<![\w-])(?:curl|https?|xh)(?=[\s"'])/;
/** With these, `-u a:b` is a user and a group, a pair of refs, a host and a path, or the name of a script. */
const HAS_OTHER_PAIRS =
  /(?<![\w-])(?:docker|docker-compose|podman|nerdctl|git|rsync|sudo|date|sort|diff|cp)\s|\b(?:python[\d.]*|npm|pnpm|yarn|run|test)\s+$/;

/** The passwords and tokens that stand in a text as the values of a command's options. */
export function findSecretOptions(text: string): Span[] {
  if (!text.includes("-")) return [];
  const spans: Span[] = [];
  const collect = (pattern: RegExp, isSecret: (value: string, match: RegExpExecArray) => boolean): void => {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const word = match.groups?.word ?? match.groups?.quoted ?? "";
      const quotes = /^["']/.test(word) ? 1 : 0;
      const [start, end] = [pattern.lastIndex - word.length + quotes, pattern.lastIndex - quotes];
      const value = text.slice(start, end);
      const isOption = /^[-<>#]/.test(word) && !/^-[^-].*\d/.test(word);
      if (!isOption && !isPlaceholder(value) && isSecret(value, match)) spans.push({ start, end });
      // What was taken for a value may be the next option.
      else if (isOption) pattern.lastIndex = start;
    }
  };
  collect(NAMED_OPTION, (value, { groups }) => isSecretOf(groups?.name ?? "", value));
  for (const { program, pattern } of SHORT_OPTIONS)
    if (program.test(text)) collect(pattern, (value) => !PORTS.test(value));
  collect(SSHPASS, () => true);
  collect(USER_OPTION, (value, match) => isUsersPassword(text, value, match));
  return spans;
}

function isSecretOf(option: string, value: string): boolean {
  if (TAKES_NO_SECRET.test(option) || PROSE.test(value)) return false;
  if (/passw|passphrase|(?:store|key|require)pass/i.test(option)) return true;
  // Docker's `--secret id=x,src=y` names a secret, and `--pass 2` counts.
  if (/^[.~]?\/|^\w+=\w|^\d{1,7}$/.test(value)) return false;
  return /^--?(?:secret|pass)$/.test(option) ? looksGenerated(value) || value.length >= 20 : value.length >= 6;
}

function isUsersPassword(text: string, value: string, { index, groups, 0: whole }: RegExpExecArray): boolean {
  if (value.startsWith("//")) return false;
  const command =
    text
      .slice(Math.max(0, index - 300), index)
      .replaceAll("\\\n", " ")
      .split(/[\n|;&]/)
      .at(-1) ?? "";
  if (HTTP_CLIENT.test(command)) return true;
  if (!/^(?:-u|--.*)$/.test(groups?.name ?? "") || HAS_OTHER_PAIRS.test(command)) return false;
  return !/^\d{1,5}(?:\/|$)|^[.~]?\//.test(value) && !whole.endsWith(` ${value}:${value}`);
}
