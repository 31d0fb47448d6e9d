import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { ObjectStore } from "../git/object-store.ts";
import { asLines } from "../git/objects.ts";
import { type GitOptions, git, gitBytes, tryGit } from "../git/run.ts";
import { AS_STORED, type Commit } from "./history.ts";

// An archive is a Git pack of the commits and trees that a rewrite replaced, with no blob. Trees name records only by
// digest, so it holds no lesson's text, yet each signature in it still shows which records its commit added.

const ARCHIVE_PATH = /^signatures\/([0-9a-f]{40,64})\.pack$/;

export interface Archive {
  path: string;
  blob: string;
}

export async function writeArchive(root: string, base: string | null, tip: string): Promise<Archive> {
  const input = asLines([tip, ...(base === null ? [] : [`^${base}`])]);
  const args = ["pack-objects", "-q", "--revs", "--stdout", "--filter=blob:none"];
  const pack = await gitBytes(args, { cwd: root, env: AS_STORED, input });
  return {
    path: `signatures/${tip}.pack`,
    blob: await git(["hash-object", "-w", "--stdin"], { cwd: root, input: pack }),
  };
}

export function archivesIn(commits: readonly Commit[]): Archive[] {
  return commits.flatMap(({ files }) => files.filter(({ path }) => ARCHIVE_PATH.test(path)));
}

/** Lends options under which Git can read the archived commits. It hashes them itself, so none can be forged. */
export function withArchives<T>(
  objectStore: ObjectStore,
  archives: readonly Archive[],
  use: (tips: string[], options: GitOptions) => Promise<T>,
): Promise<T> {
  return objectStore.withScratch(async (folder) => {
    mkdirSync(join(folder, "pack"), { recursive: true });
    const options = objectStore.options({ env: { ...AS_STORED, GIT_OBJECT_DIRECTORY: folder } });
    const tips: string[] = [];
    for (const { path, blob } of archives) {
      const { stdout: input } = await tryGit(["cat-file", "blob", blob], options);
      const { exitCode } = await tryGit(["index-pack", "--stdin"], { ...options, input });
      if (exitCode === 0) tips.push(path.replace(ARCHIVE_PATH, "$1"));
    }
    return use(tips, options);
  });
}
