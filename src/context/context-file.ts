import { DojoError } from "../core/errors.ts";
import { oneLine } from "../report/paint.ts";
import { type Line, outsideFences } from "./outside-fences.ts";

const BEGIN = "<!-- dojo:begin (written by `dojo context --write`; edits inside are lost) -->";
const END = "<!-- dojo:end -->";
const MARKER = /^ {0,3}<!-- dojo:(begin|end)\b.*-->[ \t]*$/;
const CONFLICT = /^(?:<{7}|={7}|>{7})/m;
const LARGEST_FILE_BYTES = 2 * 1024 * 1024;
const BOM = "\xef\xbb\xbf";
const REPAIR = "Restore the file from Git, or delete the block with its markers, and run `dojo context --write` again.";

/** A file, cut around its managed block. Text outside is held a byte to a character, so any encoding survives. */
export interface ContextFile {
  path: string;
  /** Undefined where there is no such file. */
  bytes: Buffer | undefined;
  bom: string;
  before: string;
  /** What stands between the markers, decoded and with LF line endings. */
  body: string | undefined;
  /** From the line ending of the closing marker. */
  after: string;
  eol: string;
}

export function parseContextFile(path: string, bytes: Buffer | undefined): ContextFile {
  const whole = bytes?.toString("latin1") ?? "";
  const bom = whole.startsWith(BOM) ? BOM : "";
  const text = whole.slice(bom.length);
  if (bytes?.includes("dojo:begin", 0, "utf16le")) throw wrongEncoding(path);
  const [begin, end] = text.includes("<!-- dojo:") ? markersOf(path, text) : [];
  if (begin === undefined || end === undefined) {
    return { path, bytes, bom, before: text, body: undefined, after: "", eol: /\r?\n/.exec(text)?.[0] ?? "\n" };
  }
  return {
    path,
    bytes,
    bom,
    before: text.slice(0, begin.start),
    body: decoded(text.slice(begin.end, end.start)).replaceAll("\r\n", "\n").trim(),
    after: text.slice(end.start + end.text.length),
    eol: text.slice(begin.start + begin.text.length, begin.end),
  };
}

/** A new block goes last. It ends as the text did, with or without a newline, so that `withoutBlock` can undo it. */
export function withBlock(file: ContextFile, body: string): Buffer {
  const { bom, before, after, eol } = file;
  const block = encoded([BEGIN, body, END].join("\n\n"), eol);
  if (file.body !== undefined) return bytesOf(bom, before, block, after);
  if (file.bytes === undefined) return bytesOf(before, block, eol);
  assertAppendable(file);
  return before === "" || before.endsWith("\n")
    ? bytesOf(bom, before, eol, block, eol)
    : bytesOf(bom, before, eol, eol, block);
}

export function withoutBlock({ bom, before, after, eol }: ContextFile): Buffer {
  const gap = after === "" && before.endsWith(eol + eol) ? eol + eol : eol;
  const hasGap = before === eol || before.endsWith(`\n${eol}`);
  return bytesOf(bom, hasGap ? before.slice(0, -gap.length) : before, after.replace(/^\r?\n/, ""));
}

/** Text as a `ContextFile` holds it. */
export function encoded(text: string, eol: string): string {
  return Buffer.from(text.replaceAll("\n", eol)).toString("latin1");
}

export function decoded(text: string): string {
  return Buffer.from(text, "latin1").toString();
}

export function brokenBlock(place: string, fault: string): DojoError {
  return new DojoError("bad_context", `${oneLine(place)}: ${fault}.`, REPAIR);
}

function markersOf(path: string, text: string): Line[] {
  // In such a file no marker has a line of its own, so a second block would be added.
  if (/<!-- dojo:end -->\r(?!\n)|\r<!-- dojo:end -->/.test(text))
    throw unreadable(path, "has lines that end in CR alone", "Save it with LF or CRLF line ends");
  const markers = linesOf(path, text).lines.filter((line) => MARKER.test(line.text));
  const [begin, end, extra] = markers;
  if (begin === undefined) return [];
  const isBegin = (line: Line) => MARKER.exec(line.text)?.[1] === "begin";
  const at = (line: Line) => `${path}:${line.number}`;
  if (!isBegin(begin)) throw brokenBlock(at(begin), "dojo's block ends without having begun");
  if (CONFLICT.test(text.slice(begin.end, end?.start)))
    throw brokenBlock(at(begin), "dojo's block holds a merge conflict");
  if (end === undefined || isBegin(end)) throw brokenBlock(at(begin), `dojo's block has no ${END}`);
  if (extra !== undefined) throw brokenBlock(at(extra), "there is another marker after dojo's block");
  return markers;
}

function assertAppendable({ path, before }: ContextFile): void {
  if (before.includes("\0") || /^(?:\xff\xfe|\xfe\xff)/.test(before)) throw wrongEncoding(path);
  const { unclosed } = linesOf(path, before);
  if (unclosed === undefined) return;
  throw new DojoError(
    "bad_context",
    `${oneLine(path)}:${unclosed.number}: this code fence never closes, so it would swallow dojo's block.`,
    "Close the fence and run `dojo context --write` again.",
  );
}

function linesOf(path: string, text: string): ReturnType<typeof outsideFences> {
  if (text.length > LARGEST_FILE_BYTES) throw unreadable(path, "is over 2 MB", "Shorten it");
  return outsideFences(text);
}

function wrongEncoding(path: string): DojoError {
  return unreadable(path, "is UTF-16 or binary, and dojo writes UTF-8", "Save it as UTF-8");
}

function unreadable(path: string, fault: string, remedy: string): DojoError {
  return new DojoError(
    "bad_context",
    `${oneLine(path)} ${fault}.`,
    `${remedy} and run \`dojo context --write\` again.`,
  );
}

function bytesOf(...parts: string[]): Buffer {
  return Buffer.from(parts.join(""), "latin1");
}
