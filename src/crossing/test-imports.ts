import { folderOf, inFolder } from "../core/paths.ts";
import { rulesFor } from "../ecosystems/test-files.ts";
import { TEST_PATHSPECS } from "../ecosystems/test-names.ts";
import type { TreeFiles } from "../git/reader.ts";
import { type GitOptions, splitNul, tryGit } from "../git/run.ts";

/** With more, to search costs more than it can save. */
const MOST_FILES = 200;

/** Whether any of these test files may serve another as a helper, as a base class or a shared assertion does. */
export async function isImportedByOtherTests(
  worktree: GitOptions,
  files: TreeFiles,
  testFiles: readonly string[],
): Promise<boolean> {
  const modules = testFiles
    .map((path) => ({ path, mentions: rulesFor(path)?.imports.mentionsOf(path) ?? [] }))
    .filter(({ mentions }) => mentions.length > 0);
  if (modules.length === 0) return false;
  if (modules.length > MOST_FILES) return true;
  const neighbours = modules.map(({ path }) => `:(glob)${inFolder(folderOf(path).replace(/[*?[\\]/g, "\\$&"), "*")}`);
  const { stdout } = await tryGit(["grep", "-lzIF", "-f", "-", "--", ...new Set([...TEST_PATHSPECS, ...neighbours])], {
    ...worktree,
    input: modules.flatMap(({ mentions }) => mentions).join("\n"),
  });
  const suspects = splitNul(stdout.toString()).filter((file) => modules.some(({ path }) => mayImport(file, path)));
  if (suspects.length > MOST_FILES) return true;
  for (const file of suspects) {
    const wanted = modules.map(({ path }) => path).filter((path) => mayImport(file, path));
    if (await importsAny(file, wanted, files)) return true;
  }
  return false;
}

function mayImport(file: string, path: string): boolean {
  return file !== path && rulesFor(file) === rulesFor(path);
}

/** A file that cannot be parsed may import anything. */
async function importsAny(file: string, paths: readonly string[], files: TreeFiles): Promise<boolean> {
  const rules = rulesFor(file)?.imports;
  const imports = await rules?.list(file, (await files.text(file)) ?? "");
  if (!rules || !imports) return true;
  for (const { specifier } of imports) if (paths.some(await rules.resolve(specifier, file, files))) return true;
  return false;
}
