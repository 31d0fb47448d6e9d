import { mkdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { DojoError } from "../core/errors.ts";
import { ifPresent, listFolder, remove } from "../core/files.ts";
import { git, tryGit } from "../git/run.ts";
import { tryLockFile } from "../process/lock.ts";
import { cacheFolder } from "../reality/cache.ts";

const UNUSED_MS = 14 * 86_400_000;
const MOST_WORKERS_ON_A_MACHINE = 256;

/**
 * Lends the worker's repository for a project: a store of objects, with one empty commit checked out. Workers that
 * share a machine each lock one of their own.
 */
export async function withWorkerRepository<T>(
  project: string,
  objectFormat: string,
  use: (root: string) => Promise<T>,
): Promise<T> {
  // Beside the cache, whose sweep would take a repository for a broken reality.
  const folder = `${cacheFolder()}-worker`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  removeUnused(folder);
  for (let number = 0; number < MOST_WORKERS_ON_A_MACHINE; number++) {
    const root = join(folder, `${project}-${number}`);
    const lock = tryLockFile(`${root}.lock`);
    if (lock === undefined) continue;
    try {
      await establish(root, objectFormat);
      utimesSync(root, new Date(), new Date());
      return await use(root);
    } finally {
      lock.close();
    }
  }
  throw new DojoError("system", `No repository in ${folder} can be locked.`, "Check that it can be written.");
}

async function establish(root: string, objectFormat: string): Promise<void> {
  mkdirSync(root, { recursive: true });
  const hasHead = await tryGit(["--git-dir=.git", "rev-parse", "-q", "--verify", "HEAD"], { cwd: root });
  if (hasHead.exitCode === 0) return;
  // A worker may have been killed half-way through this.
  remove(join(root, ".git"));
  await git(["init", "-q", "--template=", `--object-format=${objectFormat}`], { cwd: root });
  const config = ["user.name=dojo", "user.email=dojo@localhost"];
  await git(["commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", "Start"], { cwd: root, config });
}

function removeUnused(folder: string): void {
  for (const root of listFolder(folder).flatMap((name) => (name.includes(".") ? [] : join(folder, name)))) {
    if (Date.now() - (ifPresent(() => statSync(root))?.mtimeMs ?? 0) < UNUSED_MS) continue;
    const lock = tryLockFile(`${root}.lock`);
    if (lock) remove(root);
    lock?.close();
  }
}
