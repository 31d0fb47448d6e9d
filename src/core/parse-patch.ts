export interface PatchLine {
  /** A remark is any other line, such as "\ No newline at end of file". */
  kind: "added" | "removed" | "same" | "remark";
  /** With its sign. */
  text: string;
  /** Its line numbers in the old file and in the new one. */
  before?: number;
  after?: number;
}

export interface PatchHunk {
  /** Its first line: "@@ -1,2 +1,3 @@", and perhaps the name of a function. */
  header: string;
  lines: PatchLine[];
}

export interface PatchFile {
  /** The new path, or the old one of a removed file. Git's escapes stay. Empty for hunks that follow no header. */
  name: string;
  /** The lines before the first hunk. */
  header: string[];
  hunks: PatchHunk[];
}

const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** Splits a patch that Git wrote into files and hunks. Every line of content has a sign, so none can pose as a header. */
export function parsePatch(patch: string): PatchFile[] {
  const sections = patch.split(/(?<=\n)(?=diff --git )/).filter((section) => section.trim() !== "");
  return sections.map((section) => {
    const lines = section.replace(/\n$/, "").split("\n");
    const firstHunk = lines.findIndex((line) => HUNK_HEADER.test(line));
    const header = lines.splice(0, firstHunk < 0 ? lines.length : firstHunk);
    return { name: nameIn(header), header, hunks: hunksIn(lines) };
  });
}

/** A file's added or removed lines, without their signs. */
export function changedLines({ hunks }: PatchFile, kind: "added" | "removed"): string[] {
  return hunks.flatMap(({ lines }) => lines.filter((line) => line.kind === kind).map(({ text }) => text.slice(1)));
}

function nameIn(header: readonly string[]): string {
  const [first = ""] = header;
  const moved = header.map((line) => /^(?:rename|copy) to (.*)/s.exec(line)?.[1]).find(Boolean);
  return moved ?? /^diff --git "?a\/(.*?)"? "?b\/\1"?$/s.exec(first)?.[1] ?? first;
}

function hunksIn(texts: readonly string[]): PatchHunk[] {
  const hunks: PatchHunk[] = [];
  let lines: PatchLine[] = [];
  let [before, after] = [0, 0];
  for (const text of texts) {
    const start = HUNK_HEADER.exec(text);
    if (start) {
      [before, after, lines] = [Number(start[1]), Number(start[2]), []];
      hunks.push({ header: text, lines });
    } else if (text.startsWith("+")) lines.push({ kind: "added", text, after: after++ });
    else if (text.startsWith("-")) lines.push({ kind: "removed", text, before: before++ });
    else if (text.startsWith(" ")) lines.push({ kind: "same", text, before: before++, after: after++ });
    else lines.push({ kind: "remark", text });
  }
  return hunks;
}
