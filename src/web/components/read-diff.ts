export interface DiffLine {
  kind: "added" | "removed" | "same" | "remark";
  text: string;
  before?: number;
  after?: number;
}

export interface DiffFile {
  name: string;
  lines: DiffLine[];
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
/** Of a file's header, what its name and its hunks do not tell. */
const TELLING_HEADER = /^(?:(?:new|deleted) file mode|(?:old|new) mode|(?:rename|copy) from|GIT binary patch|Binary)/;

/** Git's patch by file, with line numbers. In a hunk only the first character counts, so no content can pose as a header. */
export function readDiff(patch: string): DiffFile[] {
  const sections = patch.trimEnd().split(/(?<=\n)(?=diff --git )/);
  return sections.filter(Boolean).map((section) => {
    const lines = section.replace(/\n$/, "").split("\n");
    const firstHunk = lines.findIndex((line) => HUNK.test(line));
    const header = lines.splice(0, firstHunk < 0 ? lines.length : firstHunk);
    const remarks = header.filter((line) => TELLING_HEADER.test(line));
    return {
      name: nameIn(header),
      lines: [...remarks.map((text): DiffLine => ({ kind: "remark", text })), ...numbered(lines)],
    };
  });
}

function nameIn(header: readonly string[]): string {
  const [first = ""] = header;
  const moved = header.map((line) => /^(?:rename|copy) to (.*)/s.exec(line)?.[1]).find(Boolean);
  return moved ?? /^diff --git "?a\/(.*?)"? "?b\/\1"?$/s.exec(first)?.[1] ?? first;
}

function numbered(lines: readonly string[]): DiffLine[] {
  let [before, after] = [0, 0];
  return lines.map((text) => {
    if (text.startsWith("+")) return { kind: "added", text, after: after++ };
    if (text.startsWith("-")) return { kind: "removed", text, before: before++ };
    if (text.startsWith(" ")) return { kind: "same", text, before: before++, after: after++ };
    const hunk = HUNK.exec(text);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    return { kind: "remark", text };
  });
}
