import { constants } from "node:buffer";
import type { TrialInputs } from "../core/result.ts";
import type { ObjectStore } from "../git/object-store.ts";
import { ObjectReader } from "../git/reader.ts";
import { gitBytes } from "../git/run.ts";
import { knownSecretFinder } from "../process/known-secrets.ts";
import type { Redact } from "../process/redact.ts";
import { SHORTEST_SECRET } from "../process/secrets.ts";
import type { Store } from "../store/open.ts";
import { allSecretPlaces, type SecretPlace } from "../store/secret-places.ts";
import { alsoMasking, redactorFor } from "./secrets.ts";

const NEXT_FILE = "\ndiff --git ";

/** Where today's secrets stand in the files of a trial's diff, which is masked only when someone reads it. */
export async function locateSecrets(
  { objectStore, reader }: { objectStore: ObjectStore; reader: ObjectReader },
  { baseline, candidate }: Pick<TrialInputs, "baseline" | "candidate">,
  redact: Redact,
): Promise<SecretPlace[]> {
  if (redact.secrets().length === 0 || baseline.tree === candidate.tree) return [];
  const findKnown = knownSecretFinder(redact.secrets());
  const patch = await gitBytes(
    ["diff-tree", "-p", "--full-index", baseline.tree, candidate.tree],
    objectStore.options(),
  );
  const places = new Map<string, SecretPlace>();
  for (const section of sectionsOf(patch)) {
    const found = new Set(findKnown(section).map(({ start, end }) => section.slice(start, end)));
    const values = [...found].filter((value) => value.length >= SHORTEST_SECRET && !places.has(value));
    if (values.length === 0) continue;
    for (const blob of /^index (\w+)\.\.(\w+)/m.exec(section)?.slice(1) ?? []) {
      const content = (await reader.object(blob))?.content;
      for (const value of values) {
        const start = content?.indexOf(value) ?? -1;
        if (start >= 0) places.set(value, { blob, start, end: start + Buffer.byteLength(value) });
      }
    }
  }
  return [...places.values()];
}

/** Knows today's secrets, and those that stood in a diff when its trial ran. */
export async function redactorForHistory(store: Store, objectStore: ObjectStore): Promise<Redact> {
  const reader = new ObjectReader(objectStore);
  try {
    const past = await Promise.all(
      allSecretPlaces(store).map(
        async ({ blob, start, end }) => (await reader.object(blob))?.content.toString("utf8", start, end) ?? [],
      ),
    );
    return alsoMasking(redactorFor(objectStore.repository.root), past.flat());
  } finally {
    reader.close();
  }
}

/** File by file, since a whole patch may be longer than a string can be. */
function* sectionsOf(patch: Buffer): Generator<string> {
  for (let start = 0; start < patch.length; ) {
    const next = patch.indexOf(NEXT_FILE, start + 1);
    const end = next < 0 ? patch.length : next;
    yield patch.toString("utf8", start, Math.min(end, start + constants.MAX_STRING_LENGTH));
    start = end;
  }
}
