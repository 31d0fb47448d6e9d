import { isUtf8 } from "node:buffer";
import type { ObjectStore } from "../git/object-store.ts";
import { gitBytes } from "../git/run.ts";
import type { Store } from "../store/open.ts";
import { redactorForHistory } from "../workspace/past-secrets.ts";

/** Inside a hunk, this line makes `git apply` and `patch` refuse, where they would write the mask into source. */
const NOT_EXACT = "! Parts of this diff are masked, so it cannot be applied.";

/** The exact bytes, for `git apply`. */
export function patchBetween(objectStore: ObjectStore, from: string, to: string): Promise<Buffer> {
  return gitBytes(["diff-tree", "-p", "--binary", "--find-renames", from, to], objectStore.options());
}

/** A patch as people and agents read it. */
export async function readablePatch(store: Store, objectStore: ObjectStore, patch: Buffer): Promise<string> {
  const text = isUtf8(patch) ? patch.toString() : patch.toString("latin1").replace(/[^\n]+/g, decodeLine);
  const masked = await (await redactorForHistory(store, objectStore)).diff(text);
  return masked === text && isUtf8(patch) ? text : masked.replace(/(?<=\n)@@ [^\n]*\n/, `$&${NOT_EXACT}\n`);
}

/** Bytes that are not UTF-8 would all read as one sign, and a change from one to another as none. */
function decodeLine(latin1: string): string {
  const bytes = Buffer.from(latin1, "latin1");
  return isUtf8(bytes)
    ? bytes.toString()
    : latin1.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}
