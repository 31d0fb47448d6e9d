import type { ObjectStore } from "../git/object-store.ts";
import { git } from "../git/run.ts";
import { listTree } from "../git/trees.ts";
import { archivesIn, writeArchive } from "./archive.ts";
import { commitHeader, importCommits } from "./commit.ts";
import { AS_STORED } from "./history.ts";
import type { Remnants } from "./remnants.ts";
import type { GitConfig } from "./remote.ts";

/**
 * Points `ref` at a history without the remnants: their base, a commit of archives, and a commit of every other record.
 * Neither is signed, so a rewrite makes no record trusted. The archives stay off the tip, which holds only records.
 */
export async function rewriteWithout(
  objectStore: ObjectStore,
  config: GitConfig,
  ref: string,
  { tip, base, commits, blobs }: Remnants,
): Promise<string> {
  const { root } = objectStore.repository;
  const archives = [...archivesIn(commits), await writeArchive(root, base, tip)];
  const tree = await git(["rev-parse", `${tip}^{tree}`], { cwd: root, env: AS_STORED });
  const removed = (await listTree(objectStore, tree)).filter(({ entry }) => entry && blobs.has(entry.id));
  return importCommits(root, ref, [
    ...commitHeader(ref, config, "Keep signatures", base),
    ...archives.map(({ path, blob }) => `M 100644 ${blob} ${path}`),
    "",
    ...commitHeader(ref, config, "Purge lessons", null),
    `M 040000 ${tree} ""`,
    ...removed.map(({ path }) => `D "${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`),
  ]);
}
