import { posix } from "node:path";
import { folderOf, moduleNameOf, nameOf } from "../core/paths.ts";
import { escapeRegExp } from "../core/words.ts";
import { type GitOptions, tryGit } from "../git/run.ts";

const SCRIPT = /\.(?:[cm]?[jt]sx?|coffee)$/;
const RELATIVE_PATH = /["'`](\.\.?(?:\/[^"'`]*)?)["'`]/g;
/** With more, to search costs more than it can save. */
const MOST_FILES = 200;

interface Line {
  file: string;
  text: string;
}

/** Whether any of these test files may serve another as a helper, as a base class or a shared assertion does. */
export async function lendsToOtherTests(worktree: GitOptions, testFiles: readonly string[]): Promise<boolean> {
  const modules = testFiles.filter((path) => SCRIPT.test(path) || /\.(?:py|rs)$/.test(path));
  if (modules.length > MOST_FILES) return true;
  const neighbours = modules.map((path) => `:(glob)${posix.join(folderOf(path).replace(/[*?[\\]/g, "\\$&"), "*")}`);
  const names = modules.map(moduleNameOf);
  const lines = await linesNaming(worktree, names, [":(icase)*test*", ":(icase)*spec*", ...neighbours]);
  return lines.some((line) => modules.some((path) => path !== line.file && imports(line, path)));
}

/** The Rust files that may take their documentation, and so their tests, from one of these pages. */
export async function filesIncluding(worktree: GitOptions, pages: readonly string[]): Promise<string[]> {
  const lines = await linesNaming(worktree, pages.map(nameOf), ["*.rs"]);
  return lines.filter(({ text }) => /doc|include_str/.test(text)).map(({ file }) => file);
}

function imports({ file, text }: Line, path: string): boolean {
  const name = escapeRegExp(moduleNameOf(path));
  if (path.endsWith(".py"))
    return (
      file.endsWith(".py") && new RegExp(String.raw`^\s*(?:(?:from|import)\b.*\b${name}\b|${name},?\s*$)`).test(text)
    );
  // A module of a crate's source is already run with the whole crate.
  if (path.endsWith(".rs"))
    return !/(?:^|\/)src\//.test(path) && new RegExp(String.raw`\bmod ${name};|\b${name}\.rs"`).test(text);
  const bare = (at: string): string => at.replace(SCRIPT, "").replace(/\/(?:index)?$/, "");
  return (
    SCRIPT.test(file) &&
    [...text.matchAll(RELATIVE_PATH)].some(([, to = ""]) => bare(posix.join(folderOf(file), to)) === bare(path))
  );
}

async function linesNaming(worktree: GitOptions, names: readonly string[], where: string[]): Promise<Line[]> {
  if (names.length === 0) return [];
  const { stdout } = await tryGit(
    ["grep", "-zIF", "--no-line-number", "--no-column", "-f", "-", "--", ...new Set(where)],
    { ...worktree, input: names.join("\n") },
  );
  return [...stdout.toString().matchAll(/([^\0]*)\0([^\n]*)\n/g)].map(([, file = "", text = ""]) => ({
    file,
    text,
  }));
}
