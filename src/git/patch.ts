import { DojoError } from "../core/errors.ts";
import type { ObjectStore } from "./object-store.ts";
import { FILE_HEADER, pasteFaultIn, readPatchText } from "./patch-text.ts";
import { complaintOf, type GitOptions, git, tryGit } from "./run.ts";
import { writeTree } from "./trees.ts";

export const LARGEST_PATCH_BYTES = 64 * 1024 * 1024;

/** The tree that a patch makes of `base`. It reads `git diff`, `git format-patch` and `diff -u` output. */
export function applyPatch(objectStore: ObjectStore, base: string, bytes: Buffer, name: string): Promise<string> {
  const { patch, converted } = readPatchText(bytes, name);
  return objectStore.withIndex(async (options) => {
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

function withCrlfContent(section: string): string {
  const start = section.search(/^@@ /m);
  if (start < 0) return section;
  return (
    section.slice(0, start) +
    section.slice(start).replace(/(?<=\n)([ +-][^\n]*|)\n(?!\\)/g, (_, line) => `${line || " "}\r\n`)
  );
}

async function applyFirst(readings: readonly string[], name: string, options: GitOptions): Promise<void> {
  let complaint: string | undefined;
  for (const [patch, strip] of readings.flatMap((text) => stripLevels(text).map((level) => [text, level] as const))) {
    const args = ["apply", "--cached", "--whitespace=nowarn", strip];
    // An editor may trim the empty line that ends a binary hunk.
    const input = Buffer.from(patch.includes("\nGIT binary patch\n") ? `${patch}\n` : patch, "latin1");
    const result = await tryGit(args, { ...options, input });
    if (result.exitCode === 0) return;
    complaint ??= complaintOf(result);
  }
  throw (
    pasteFaultIn(readings[0] ?? "", name) ??
    new DojoError(
      "bad_patch",
      `${name} does not apply to the baseline: ${complaint}.`,
      "Name the commit that it was made from with --baseline, or save it again with `git diff --binary`.",
    )
  );
}

/** Whether the paths start with a folder of their own, as a/ and b/ are. A plain `diff -u` of two files may go either way. */
function stripLevels(patch: string): string[] {
  if (/^diff --git (.{1,4096}) \1$/m.test(patch)) return ["-p0"];
  return /^(?:diff |--- a\/|\+\+\+ b\/)/m.test(patch) ? ["-p1"] : ["-p0", "-p1"];
}
