import { fenced, ticksAround } from "../core/fences.ts";

// Lesson text stands in code wherever it could be markup: there it is neither Markdown nor an `@` import.

/** What even code cannot hold: control and invisible characters, and the start of a block or conflict marker. */
const UNSAFE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]|<(?=!-- dojo:)|^(?=<{7}|={7}|>{7})./gmu;
/** Claude Code runs !`this` and a ```! fence when it loads a skill, inside code as well. */
const SKILL_SHELL = /!(?=`)|(?<=```)!/g;
const UNSAFE_IN_SKILL = new RegExp(`${UNSAFE.source}|${SKILL_SHELL.source}`, UNSAFE.flags);
const SIMPLE_SPAN = /(?<=^| )`[^`]+`(?!`)/g;
const MARKUP = /[`<[*~\\@]|&\S|:\/\/|www\.|(?<![\p{L}\p{N}])_/iu;

/** A sentence as it is when it holds no markup but code spans, and otherwise all in code. */
export function prose(text: string): string {
  const line = visibleLine(text);
  return MARKUP.test(line.replace(SIMPLE_SPAN, "")) ? span(line) : line;
}

/** A name or an excerpt, on one line. */
export function code(text: string): string {
  return span(visibleLine(text));
}

/** A shell line to follow a label, as written. One that code cannot hold is quoted, and still runs the same. */
export function command(text: string, unsafe = UNSAFE): string {
  if (text.search(unsafe) >= 0) return ` ${span(`eval ${shellQuoted(text, unsafe)}`)}`;
  if (!text.includes("\n")) return ` ${span(text)}`;
  return `\n\n${fenced(text, "sh")}\n`;
}

export function commandInSkill(text: string): string {
  return command(text, UNSAFE_IN_SKILL);
}

/** A YAML string. Some clients end the front matter at any `---`, and look for imports in it. */
export function yamlString(text: string, longest: number): string {
  const line = [...visibleLine(text)].slice(0, longest).join("");
  return JSON.stringify(line).replace(
    /[`@<\ufffe\uffff]|-(?=--)/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function visibleLine(text: string): string {
  const line = text.replace(/\u200c|\u200d/g, "").replace(/\s+/g, " ");
  return line.trim().replace(UNSAFE, "\uFFFD").replace(SKILL_SHELL, " ! ");
}

function span(line: string): string {
  const ticks = ticksAround(line);
  const padding = ticks.length > 1 || /^ |[ !]$|^$/.test(line) ? " " : "";
  return `${ticks}${padding}${line}${padding}${ticks}`;
}

function shellQuoted(text: string, unsafe: RegExp): string {
  const escaped = text
    .replace(/[\\']/g, "\\$&")
    .replace(unsafe, (character) => Buffer.from(character).toString("hex").replace(/../g, "\\x$&"));
  return `$'${escaped.replaceAll("\n", "\\n")}'`;
}
