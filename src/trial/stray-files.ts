import { isProse, nameOf } from "../core/paths.ts";
import { testPaths } from "../crossing/test-paths.ts";
import { rulesFor } from "../ecosystems/test-files.ts";
import { hasDoubtfulTestName } from "../ecosystems/test-names.ts";
import { tryGit } from "../git/run.ts";
import { diffTrees } from "../git/trees.ts";
import type { Checkout } from "../workspace/checkout.ts";

/** What commands write and people leave lying about. */
const OUTPUT = /\.(?:log|out|err|tmp|bak|orig|rej|swp|patch|diff|pid|prof|zip|tgz|gz)$|~$/i;
/** At the root these are mostly saved output too. In a folder they are mostly the program's data. */
const OUTPUT_AT_ROOT = /^[^/]*\.(?:txt|jsonl?|html|xml|csv|tsv|sql|png|jpe?g|pdf)$|^[a-z][^/.]*$/;
const SETTINGS = /^\.|config|package|requirements|composer|cmakelists|^pom\./i;
/** More are a piece of work, whatever they are. */
const MOST_STRAY_FILES = 200;

/**
 * Whether the working tree differs from HEAD only by untracked files that are no work of their own. They stay in the
 * candidate, so a wrong guess widens the trial and leaves nothing untested.
 */
export async function differsOnlyByStrayFiles(
  { objectStore, snapshot }: Checkout,
  headTree: string,
  hasOwnCommits: () => Promise<boolean>,
): Promise<boolean> {
  const untracked = new Set(snapshot.untracked);
  const isTest = testPaths();
  if (
    untracked.size === 0 ||
    snapshot.untracked.some((path) => isTest(path) || (rulesFor(path) && hasDoubtfulTestName(path)))
  )
    return false;
  const changed = (await diffTrees(objectStore, headTree, snapshot.tree)).files.map(({ path }) => path);
  if (!changed.every((path) => untracked.has(path))) return false;
  // A branch's commits are the work in hand, and the merge base covers a new source file as well.
  if (await hasOwnCommits()) return true;
  if (changed.length > MOST_STRAY_FILES || !changed.every(looksLikeOutput)) return false;
  const names = changed.filter((path) => !OUTPUT.test(path)).flatMap((path) => ["-e", nameOf(path)]);
  if (names.length === 0) return true;
  const search = await tryGit(["grep", "-IlzwF", ...names, "--"], objectStore.options());
  return search.stdout
    .toString()
    .split("\0")
    .every((path) => path === "" || isProse(path));
}

function looksLikeOutput(path: string): boolean {
  return OUTPUT.test(path) || isProse(path) || (OUTPUT_AT_ROOT.test(path) && !SETTINGS.test(path));
}
