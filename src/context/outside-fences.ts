export interface Line {
  /** Without its line ending. */
  text: string;
  /** From 1. */
  number: number;
  start: number;
  /** Past its line ending. */
  end: number;
}

const OPENING = /^( {0,3}| *(?:[-*+]|\d+[.)]) +)(`{3,}(?=[^`]*$)|~{3,})/;
const CLOSING = /^( *)(`{3,}|~{3,})[ \t]*$/;

/** The lines of Markdown that are in no code fence, and the line of a fence that never closes. */
export function outsideFences(markdown: string): { lines: Line[]; unclosed: Line | undefined } {
  const lines: Line[] = [];
  let open: { line: Line; fence: string; deepest: number } | undefined;
  let start = 0;
  for (const [index, raw] of markdown.split(/(?<=\n)/).entries()) {
    const line = { text: raw.replace(/\r?\n$/, ""), number: index + 1, start, end: start + raw.length };
    start = line.end;
    if (open === undefined) {
      const [, prefix = "", fence] = OPENING.exec(line.text) ?? [];
      if (fence === undefined) lines.push(line);
      else open = { line, fence, deepest: prefix.length + 3 };
    } else {
      const [, indent = "", fence] = CLOSING.exec(line.text) ?? [];
      if (fence?.startsWith(open.fence) && indent.length <= open.deepest) open = undefined;
    }
  }
  return { lines, unclosed: open?.line };
}
