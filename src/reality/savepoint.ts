import { remove } from "../core/files.ts";
import { folderOf, isWithin } from "../core/paths.ts";
import { buildOutputsIn } from "./build-caches.ts";
import { type Scan, scan } from "./scan.ts";

/** The files of a slot at some moment, by the folders that runs can write to. */
export type Savepoint = Map<string, Scan>;

export function takeSavepoint(tops: readonly string[]): Savepoint {
  return new Map(tops.map((top) => [top, scanAroundBuilds(top).files]));
}

/** Removes what runs have added. Returns false if they changed or removed anything, which only a refill can undo. */
export function rollBack(saved: Savepoint): boolean {
  const scans = [...saved].map(([top, before]) => ({ top, before, ...scanAroundBuilds(top) }));
  for (const { before, files } of scans) {
    for (const [key, stamp] of before) if (files.get(key) !== stamp) return false;
  }
  for (const { top, before, files, outputs } of scans) {
    // A build stays even if `setup` had not begun it, unless a run made its whole project.
    const kept = [...outputs].filter(([, project]) => before.has(project)).map(([output]) => output);
    for (const key of files.keys()) {
      if (!before.has(key) && !kept.some((output) => isWithin(output, key))) remove(top + key);
    }
  }
  return true;
}

/** Whether a build tool keeps outputs of its own up to date there. A savepoint does not list those. */
export function holdsBuildCache(saved: Savepoint): boolean {
  return [...saved].some(([top, files]) => [...files.keys()].some((key) => buildOutputsIn(top + key).length > 0));
}

/** Build outputs are left out of the files, and are listed by key, each with the key of its project. */
function scanAroundBuilds(top: string): { files: Scan; outputs: Map<string, string> } {
  const outputs = new Map<string, string>();
  const files = scan(top, (key) => {
    if (outputs.has(key)) return true;
    for (const output of buildOutputsIn(top + key)) outputs.set(output.slice(top.length), folderOf(key));
    return false;
  });
  return { files, outputs };
}
