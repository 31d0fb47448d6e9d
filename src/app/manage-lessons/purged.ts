import { join } from "node:path";
import { readText } from "../../core/files.ts";
import { lessonLabel } from "../../core/lesson.ts";
import { scrub } from "../../store/records.ts";
import { removeLocalCopies } from "../../sync/local-copies.ts";
import type { GitConfig } from "../../sync/remote.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** Removes what erased lessons leave in the store's files, Git's objects and the context files. Returns the last. */
export async function removeTraces(
  { store, objectStore }: Pick<Workspace, "store" | "objectStore">,
  config: GitConfig,
  purged: ReadonlySet<string>,
): Promise<string[]> {
  const { root } = objectStore.repository;
  scrub(store);
  await removeLocalCopies(objectStore, config, purged);
  const { renderContextFiles } = await import("../context-files.ts");
  const labels = [...purged].map(lessonLabel);
  const texts = (await renderContextFiles(root, false)).changes.map(({ path }) => readText(join(root, path)));
  if (!texts.some((text) => labels.some((label) => text?.includes(label)))) return [];
  return (await renderContextFiles(root, true)).changes.map(({ path }) => path);
}
