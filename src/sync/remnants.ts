import { digest } from "../core/digest.ts";
import { parseObject } from "../core/json.ts";
import type { ObjectStore } from "../git/object-store.ts";
import { type ListedObject, listObjects } from "../git/objects.ts";
import { ObjectReader } from "../git/reader.ts";
import { LARGEST_RECORD_BYTES } from "../lesson/encode-record.ts";
import { type Commit, readHistory } from "./history.ts";

const BLOBS_AT_ONCE = 500;

/** What a history still holds of purged lessons. */
export interface Remnants {
  tip: string;
  /** The latest commit that can stay, or null if none can. */
  base: string | null;
  /** The commits that cannot. */
  commits: Commit[];
  blobs: Set<string>;
  lessons: Set<string>;
}

/** Looks through the commits after `clean`, which is known to hold none. */
export async function findRemnants(
  objectStore: ObjectStore,
  purged: ReadonlySet<string>,
  clean: string | null,
  tip: string,
): Promise<Remnants | undefined> {
  if (purged.size === 0 || clean === tip) return undefined;
  const history = await readHistory(objectStore.repository.root, clean, tip);
  const added = new Set(history.flatMap(({ files }) => files.map(({ blob }) => blob)));
  const found = await purgedRecords(objectStore, purged, await listObjects(objectStore.options(), [...added]));
  // An older Dojo sends a retirement again whenever it is missing, so one alone is no cause to rewrite.
  const causes = new Map([...found].filter(([, { kind }]) => kind !== "retirement"));
  const commits = new Map<string, Commit>();
  for (const commit of history)
    if (commit.parents.some((id) => commits.has(id)) || commit.files.some(({ blob }) => causes.has(blob)))
      commits.set(commit.id, commit);
  if (commits.size === 0) return undefined;
  let base: string | null = tip;
  while (base !== null && commits.has(base)) base = commits.get(base)?.parents[0] ?? null;
  const lessons = new Set([...causes.values()].map(({ lesson }) => lesson));
  return { tip, base, commits: [...commits.values()], blobs: new Set(found.keys()), lessons };
}

/** The objects that are records of purged lessons, other than tombstones. A record of any format counts. */
export async function purgedRecords(
  objectStore: ObjectStore,
  purged: ReadonlySet<string>,
  objects: readonly ListedObject[],
): Promise<Map<string, { lesson: string; kind: unknown }>> {
  const blobs = objects.filter(({ type, bytes }) => type === "blob" && bytes <= LARGEST_RECORD_BYTES);
  const found = new Map<string, { lesson: string; kind: unknown }>();
  for (let at = 0; at < blobs.length; at += BLOBS_AT_ONCE) {
    // A reader keeps all that it has read.
    const reader = new ObjectReader(objectStore);
    const read = blobs.slice(at, at + BLOBS_AT_ONCE).map(async ({ id }) => {
      const text = (await reader.text(id)) ?? "";
      const record = parseObject(text);
      if (record?.format === undefined || (record.kind === "retirement" && record.purged === true)) return;
      const lesson = record.kind === "claim" ? digest(text) : String(record.lesson);
      if (purged.has(lesson)) found.set(id, { lesson, kind: record.kind });
    });
    await Promise.all(read).finally(() => reader.close());
  }
  return found;
}
