import { join } from "node:path";
import type { ObjectStore } from "../git/object-store.ts";
import { linesOf, listObjects, removeObjects } from "../git/objects.ts";
import { git, tryGit } from "../git/run.ts";
import { AS_STORED } from "./history.ts";
import { findRemnants, purgedRecords } from "./remnants.ts";
import { type GitConfig, LESSONS_REF, OTHER_REMOTES } from "./remote.ts";
import { rewriteWithout } from "./rewrite.ts";

/** Takes purged lessons out of Dojo's refs and this clone's objects. What a ref of the user's own reaches must stay. */
export async function removeLocalCopies(
  objectStore: ObjectStore,
  config: GitConfig,
  purged: ReadonlySet<string>,
): Promise<void> {
  const { root, commonDir } = objectStore.repository;
  const options = { cwd: root, env: AS_STORED };
  const refs = await git(["for-each-ref", "--format=%(refname) %(objectname)", LESSONS_REF, OTHER_REMOTES], options);
  for (const [ref = "", tip = ""] of linesOf(refs).map((line) => line.split(" "))) {
    const remnants = await findRemnants(objectStore, purged, null, tip);
    if (remnants) await rewriteWithout(objectStore, config, ref, remnants);
    // It has a reflog only under `core.logAllRefUpdates = always`.
    await tryGit(["reflog", "expire", "--expire=all", ref], options);
  }
  const objects = await listObjects(options);
  const everything = ["--all", "--reflog", "--indexed-objects", "--missing=allow-any"];
  const reachable = new Set(linesOf(await git(["rev-list", "--objects", "--no-object-names", ...everything], options)));
  const unreachable = objects.filter(({ id }) => !reachable.has(id));
  const found = await purgedRecords(objectStore, purged, unreachable);
  await removeObjects(join(commonDir, "objects"), new Set(found.keys()), options);
}
