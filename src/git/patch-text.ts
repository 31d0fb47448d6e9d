import { DojoError } from "../core/errors.ts";

export const FILE_HEADER = /^diff --git .*\n|^--- .*\n\+\+\+ /m;

const UTF16_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };
const HEADERS = /^(?:diff --git|index|old|new|deleted|similarity|rename|copy) .*|^--- .*\n\+\+\+ .*(?=\n@@ )/gm;
const PADDED = /^(?:index \w+\.\.\w+(?: \d+)?|\w+(?: file)? mode \d+|similarity index \d+%) +$|^\+\+\+ .* \n@@ /m;

/** A patch as Git wrote it, one character a byte. `converted` tells that all its line ends had been made CRLF. */
export function readPatchText(bytes: Buffer, name: string): { patch: string; converted: boolean } {
  const saved = bytesAsText(bytes);
  // Git never ends a header line in CR, so there it marks a file whose line ends were all converted.
  const converted = /^(?:diff --git|\+\+\+) .*\r+\n/m.test(saved);
  const patch = converted ? saved.replace(/(?<!\r)\r+\n/g, "\n") : saved;
  if (FILE_HEADER.test(patch)) return { patch: PADDED.test(patch) ? unpadded(patch, name) : patch, converted };
  const cause = /\r\+\+\+ /.test(patch) ? "has lines that end in CR alone" : "holds no diff";
  throw pasteFaultIn(patch, name) ?? damaged(name, cause);
}

/** What a terminal or a web page did to a patch that cannot be applied. In a line's content, either may be meant. */
export function pasteFaultIn(patch: string, name: string): DojoError | undefined {
  if (`\n${patch}`.includes("\n\u001b[")) return damaged(name, "holds colour codes");
  if (/^(?:diff|index|new|old|deleted|rename|---|\+\+\+|@@)?\xc2\xa0/m.test(patch))
    return damaged(name, "has no-break spaces in place of spaces, as text from a web page does");
  return undefined;
}

/** One character a byte, since the lines of a patch are in whatever encoding their files use. */
function bytesAsText(bytes: Buffer): string {
  const utf16 = UTF16_MARKS[bytes.toString("hex", 0, 2)];
  const text = (utf16 ? Buffer.from(new TextDecoder(utf16).decode(bytes)) : bytes).toString("latin1");
  const whole = text.replace(/^\xef\xbb\xbf/, "");
  if (whole.endsWith("\n")) return whole;
  return whole + (/^\+\+\+ .*\r+\n/m.test(whole) ? "\r\n" : "\n");
}

/** Git checks the other lines against the files, but nothing can tell whether an added line's spaces are meant. */
function unpadded(patch: string, name: string): string {
  const trimmed = patch.replace(HEADERS, (lines) => lines.replace(/(?<! ) +$/gm, ""));
  const doubtful = trimmed.search(/^\+.* $/m);
  if (doubtful < 0) return trimmed;
  const line = trimmed.slice(0, doubtful).split("\n").length;
  throw damaged(
    name,
    `has spaces added to the ends of its lines, as text from a terminal does, so those on line ${line} may not be meant`,
  );
}

function damaged(name: string, cause: string): DojoError {
  return new DojoError("bad_patch", `${name} ${cause}.`, "Save the patch with `git diff --no-color --binary > FILE`.");
}
