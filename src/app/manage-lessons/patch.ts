import { digest } from "../../core/digest.ts";
import { DojoError } from "../../core/errors.ts";
import type { Fix } from "../../core/lesson.ts";
import { changedLines, type PatchHunk, parsePatch } from "../../core/parse-patch.ts";
import { folderOf, inFolder, isProse, isWithin, nameOf, upwardFrom } from "../../core/paths.ts";
import type { Arm, TrialResult } from "../../core/result.ts";
import { LOCKFILES } from "../../ecosystems/index.ts";
import type { ObjectStore } from "../../git/object-store.ts";
import { complaintOf, git, tryGit } from "../../git/run.ts";
import { diffTrees, writeTree } from "../../git/trees.ts";
import { MOST_GLOBS } from "../../lesson/claim.ts";
import { withoutLocalPaths } from "../../lesson/privacy.ts";
import { EVERYWHERE, isLiteral, problemInGlob } from "../../lesson/scope.ts";
import { namedFixes } from "../../lesson/weigh-evidence.ts";
import { commandLine } from "../../shell/quote.ts";
import { type Arms, armsOf } from "../../trial/arms.ts";
import { diffOfTrial, excluding, type ProvenDiff } from "./diff.ts";
import type { LessonProver } from "./prover.ts";

const MOST_FILES_NAMED = 100;
const LONGEST_TRIGGER = 200;

export async function fixOf(objectStore: ObjectStore, result: TrialResult, code: string | undefined): Promise<Fix> {
  const [without, within] = [result.cells["old/new"], result.cells["new/new"]];
  const files = (await diffTrees(objectStore, without, within)).files.map(({ path }) => path);
  if (files.length === 0)
    throw new DojoError(
      "bad_lesson",
      `Trial ${result.id} changes only tests.`,
      "Make a lesson of a trial that fixes source.",
    );
  const found = triggerIn(await git(["diff-tree", "-p", "-U0", without, within], objectStore.options()), code);
  return {
    command: commandLine(result.command),
    tests: namedFixes(result).map((name) => withoutLocalPaths(name, objectStore.repository.root)),
    files: files.slice(0, MOST_FILES_NAMED),
    trigger: found ?? (code === undefined ? null : { file: files[0] ?? "", code }),
    digest: digest(await diffOfTrial(objectStore, result)),
  };
}

/** The files themselves, or where they are too many, the folder that holds them all. */
export function scopeOfFix({ files }: Fix): string[] {
  if (files.length <= MOST_GLOBS && files.every((path) => isLiteral(path) && !problemInGlob(path)))
    return files.toSorted();
  const common = upwardFrom(folderOf(files[0] ?? "")).find(
    (folder) => isLiteral(folder) && files.every((path) => isWithin(path, folder)),
  );
  return [inFolder(common ?? "", EVERYWHERE)];
}

/** The first line of code that the fix took out. Agents are warned off it, so a fix that only adds code has none. */
function triggerIn(diff: string, wanted: string | undefined): Fix["trigger"] {
  // A new file has no old code, and a name with one of Git's escapes is not the file's real name.
  const files = parsePatch(diff).filter(
    ({ name, header }) => !name.includes("\\") && header.some((line) => line.startsWith("--- a/")),
  );
  if (wanted !== undefined) {
    const holds = ({ header, lines }: PatchHunk): boolean =>
      [header, ...lines.map(({ text }) => text)].join("\n").includes(wanted);
    const file = files.find(({ hunks }) => hunks.some(holds));
    return file === undefined ? null : { file: file.name, code: wanted };
  }
  const isTelling = (line: string): boolean =>
    /\w{2}/.test(line) && !/^(?:\/\/|#|\/?\*|import\b|from \S+ import)/.test(line);
  for (const file of files) {
    if (isProse(file.name) || LOCKFILES.includes(nameOf(file.name))) continue;
    const kept = new Set(changedLines(file, "added").map((line) => line.trim()));
    const code = changedLines(file, "removed")
      .map((line) => line.trim())
      .find((line) => isTelling(line) && !kept.has(line));
    if (code !== undefined) return { file: file.name, code: code.slice(0, LONGEST_TRIGGER) };
  }
  return null;
}

/** Today's code with and without the fix, whichever of the two the checkout holds. Else, why there is no such pair. */
export async function armsForFix(
  prover: LessonProver,
  { patch, testFiles }: ProvenDiff,
  earlier?: Arm,
): Promise<Arms | string> {
  const { objectStore } = prover.checkout;
  const code = earlier ?? prover.arm("working tree");
  const changed = (how: string, tree: string): Arm => ({
    ...code,
    tree,
    label: `${earlier?.label ?? "today's code"} ${how} the fix`,
  });
  let complaint = "";
  const applied = (flags: string[]): Promise<string | undefined> =>
    objectStore.withIndex(async (options) => {
      await git(["read-tree", code.tree], options);
      const result = await tryGit(["apply", "--cached", "--whitespace=nowarn", "-C1", ...flags], {
        ...options,
        input: patch,
      });
      complaint = complaintOf(result);
      const tree = result.exitCode === 0 ? await writeTree(options) : undefined;
      return tree === code.tree ? undefined : tree;
    });
  const sourceOnly = excluding(testFiles);
  const reverted = (await applied(["--reverse", ...sourceOnly])) ?? (await applied(["--reverse"]));
  if (reverted) return armsOf(prover.checkout, changed("without", reverted), code);
  const fixed = (await applied([])) ?? (await applied(sourceOnly));
  if (fixed) return armsOf(prover.checkout, code, changed("with", fixed));
  return `its diff no longer fits the code: ${complaint}`;
}
