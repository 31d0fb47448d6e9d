import { DojoError } from "../core/errors.ts";
import type { EncodedRecord } from "../core/records.ts";
import type { ObjectStore } from "../git/object-store.ts";
import { ObjectReader } from "../git/reader.ts";
import { git } from "../git/run.ts";
import { diffTrees, type Edit, listTree } from "../git/trees.ts";
import { LARGEST_RECORD_BYTES } from "../lesson/encode-record.ts";
import { idOfPath } from "./layout.ts";

const LARGEST_IMPORT_BYTES = 256 * 1024 * 1024;

export interface SetAside {
  path: string;
  blob: string;
  reason: string;
}

export interface Inbox {
  records: EncodedRecord[];
  setAside: SetAside[];
  /** The records that the remote no longer has whole. "all" where its history tells nothing. */
  lost: string[] | "all";
}

/** What a remote has gained since `seen`. Files that were set aside are read again, since a newer Dojo may know them. */
export async function readInbox(
  objectStore: ObjectStore,
  seen: string | null,
  tip: string | null,
  doubtful: readonly { path: string; blob: string }[],
): Promise<Inbox> {
  if (tip === null) return { records: [], setAside: [], lost: "all" };
  const changes = await changesSince(objectStore, seen, tip);
  const edits = changes ?? (await listTree(objectStore, tip));
  const files = new Map(changes ? doubtful.map(({ path, blob }) => [path, blob]) : []);
  for (const { path, entry } of edits) entry ? files.set(path, entry.id) : files.delete(path);
  const lost = changes ? changes.flatMap(({ path }) => idOfPath(path) ?? []) : "all";
  return { ...(await readFiles(objectStore, [...files])), lost };
}

async function changesSince(objectStore: ObjectStore, seen: string | null, tip: string): Promise<Edit[] | undefined> {
  if (seen === null) return undefined;
  // Git may have pruned what was seen, after the ref was rewritten.
  const diff = await diffTrees(objectStore, seen, tip).catch(() => undefined);
  return diff?.files.map(({ path, new: entry }) => ({ path, entry }));
}

async function readFiles(
  objectStore: ObjectStore,
  files: [path: string, blob: string][],
): Promise<Omit<Inbox, "lost">> {
  const read: Omit<Inbox, "lost"> = { records: [], setAside: [] };
  if (files.length === 0) return read;
  const input = files.map(([, blob]) => `${blob}\n`).join("");
  const [listing, { decodeRecord }] = await Promise.all([
    git(["cat-file", "--batch-check=%(objectsize)", "--buffer"], objectStore.options({ input })),
    import("../lesson/schema.ts"),
  ]);
  const sizes = listing.split("\n").map(Number);
  if (sizes.reduce((sum, size) => sum + (size <= LARGEST_RECORD_BYTES ? size : 0), 0) > LARGEST_IMPORT_BYTES)
    throw new DojoError(
      "sync_failed",
      "The remote holds over 256 MB of lessons.",
      "Check that it is the remote you meant.",
    );

  const reader = new ObjectReader(objectStore);
  const open = async (path: string, blob: string, size: number): Promise<EncodedRecord | string> => {
    const id = idOfPath(path);
    if (id === undefined || Number.isNaN(size)) return "it is not a record";
    if (size > LARGEST_RECORD_BYTES) return `it is oversized: ${size} bytes, and the limit is ${LARGEST_RECORD_BYTES}`;
    return decodeRecord(id, (await reader.text(blob)) ?? "");
  };
  try {
    const opened = await Promise.all(files.map(([path, blob], at) => open(path, blob, sizes[at] ?? Number.NaN)));
    for (const [at, [path, blob]] of files.entries()) {
      const record = opened[at] ?? "";
      if (typeof record === "string") read.setAside.push({ path, blob, reason: record });
      else read.records.push(record);
    }
    return read;
  } finally {
    reader.close();
  }
}
