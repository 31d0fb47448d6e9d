import { DojoError } from "../core/errors.ts";
import { complaintOf, type GitOptions, git, tryGit } from "./run.ts";
import { writeTree } from "./trees.ts";
import type { Vault } from "./vault.ts";

export const LARGEST_PATCH_BYTES = 64 * 1024 * 1024;

const UTF16_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };
const FILE_HEADER = /^diff --git [^\r\n]*\n|^--- .*\n\+\+\+ /m;

/** The tree that a patch makes of `base`. It reads `git diff`, `git format-patch` and `diff -u` output. */
export function applyPatch(vault: Vault, base: string, bytes: Buffer, name: string): Promise<string> {
  const saved = bytesAsText(bytes);
  // Git never ends a header line in CR, so there it marks a file whose line ends were all converted.
  const converted = /^(?:diff --git|\+\+\+) [^\n]*\r\n/m.test(saved);
  const patch = converted ? saved.replace(/\r+\n/g, "\n") : saved;
  if (!FILE_HEADER.test(patch)) {
    const cause = patch.includes("\u001b[")
      ? "holds colour codes"
      : /\r\+\+\+ /.test(patch)
        ? "has lines that end in CR alone"
        : "holds no diff";
    throw new DojoError("bad_patch", `${name} ${cause}.`, "Save the patch with `git diff --no-color --binary > FILE`.");
  }
  return vault.withIndex(async (options) => {
    await git(["read-tree", base], options);
    if (converted) {
      // The conversion hides which files had CRLF themselves, so each is tried both ways.
      const sections = patch.split(/^(?=diff )/m).filter((section) => FILE_HEADER.test(section));
      for (const section of sections) await applyFirst([section, withCrlfContent(section)], name, options);
    } else {
      await applyFirst([patch], name, options);
    }
    return writeTree(options);
  });
}

/** One character a byte, since the lines of a patch are in whatever encoding their files use. */
function bytesAsText(bytes: Buffer): string {
  const utf16 = UTF16_MARKS[bytes.toString("hex", 0, 2)];
  const text = (utf16 ? Buffer.from(new TextDecoder(utf16).decode(bytes)) : bytes).toString("latin1");
  const whole = text.replace(/^\xef\xbb\xbf/, "");
  if (whole.endsWith("\n")) return whole;
  return whole + (/^\+\+\+ [^\n]*\r\n/m.test(whole) ? "\r\n" : "\n");
}

function withCrlfContent(section: string): string {
  const start = section.search(/^@@ /m);
  if (start < 0) return section;
  return (
    section.slice(0, start) +
    section.slice(start).replace(/^([ +-][^\n]*|)\n(?!\\)/gm, (_, line) => `${line || " "}\r\n`)
  );
}

async function applyFirst(readings: readonly string[], name: string, options: GitOptions): Promise<void> {
  let complaint: string | undefined;
  for (const [patch, strip] of readings.flatMap((text) => stripLevels(text).map((level) => [text, level] as const))) {
    const args = ["apply", "--cached", "--whitespace=nowarn", "--no-ignore-whitespace", strip];
    // An editor may trim the empty line that ends a binary hunk.
    const input = Buffer.from(patch.includes("\nGIT binary patch\n") ? `${patch}\n` : patch, "latin1");
    const result = await tryGit(args, { ...options, input });
    if (result.exitCode === 0) return;
    complaint ??= complaintOf(result);
  }
  throw new DojoError(
    "bad_patch",
    `${name} does not apply to the baseline: ${complaint}.`,
    "Name the commit that it was made from with --baseline, or save it again with `git diff --binary`.",
  );
}

/** Whether the paths start with a folder of their own, as a/ and b/ are. A plain `diff -u` of two files may go either way. */
function stripLevels(patch: string): string[] {
  if (/^diff --git (.+) \1$/m.test(patch)) return ["-p0"];
  return /^(?:diff |--- a\/|\+\+\+ b\/)/m.test(patch) ? ["-p1"] : ["-p0", "-p1"];
}
