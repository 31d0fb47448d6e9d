import { basename, join } from "node:path";
import { shortDigest } from "../../core/digest.ts";
import type { Moves } from "../../core/relocate.ts";
import type { OutsideEnvironmentRules } from "../../ecosystems/ecosystem.ts";
import { mirror } from "../mirror.ts";
import { makeFolder, type Scan, scan, sizeIn } from "../scan.ts";
import type { Slot } from "../slot.ts";
import type { OutsideEnvironment } from "./environments.ts";

const MOST_COPIED_BYTES = 128 * 2 ** 20;

/** An environment's files, less the paths in `without`. */
export function scanEnvironment({ source, rules }: OutsideEnvironment, without: readonly string[]): Scan {
  const skipped = new Set(without);
  const foreign: string[] = [];
  const files = scan(source, (key) => {
    const isForeign = rules.foreignKeys.includes(key);
    if (isForeign) foreign.push(key);
    return isForeign || skipped.has(source + key);
  });
  // As empty files, they become links in the copy.
  for (const key of foreign) files.set(key, "f0");
  return files;
}

/**
 * Gives a slot its own copy of an environment, and returns the path. It lies beside the reality, where no runner looks
 * for tests, and keeps its name, which tools may go by.
 */
export async function copyEnvironment(
  { source, rules }: OutsideEnvironment,
  files: Scan,
  slot: Slot,
  moves: Moves,
): Promise<string> {
  const folder = `environments/${shortDigest(source)}`;
  makeFolder(slot.dir, folder, "replace");
  const root = join(slot.dir, folder, basename(source));
  const dependency = { path: "", source, origin: source };
  await mirror(dependency, files, slot, [...moves, [source, root]], { root, linked: filesToLink(files, rules) });
  return root;
}

/** A small environment is copied whole. Of a large one the smallest files are, and the rest become links. */
export function filesToLink(files: Scan, rules: OutsideEnvironmentRules, mostBytes = MOST_COPIED_BYTES): Set<string> {
  const sizes = [...files]
    .filter(([, stamp]) => stamp.startsWith("f"))
    .map(([key, stamp]) => ({ key, bytes: sizeIn(stamp) }));
  const linked = new Set(rules.foreignKeys);
  if (sizes.reduce((sum, { bytes }) => sum + bytes, 0) <= mostBytes) return linked;
  let copiedBytes = 0;
  for (const { key, bytes } of sizes.sort((a, b) => a.bytes - b.bytes)) {
    if (rules.mustCopy(key, bytes)) continue;
    if (rules.mustLink(key) || copiedBytes + bytes > mostBytes) linked.add(key);
    else copiedBytes += bytes;
  }
  return linked;
}
