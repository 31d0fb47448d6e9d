import { basename, join } from "node:path";
import { shortDigest } from "../../core/digest.ts";
import { mirror } from "../mirror.ts";
import type { Moves } from "../relocate.ts";
import { makeFolder, type Scan, scan, sizeIn } from "../scan.ts";
import type { Slot } from "../slot.ts";

const MOST_COPIED_BYTES = 128 * 2 ** 20;
/** Conda's base holds its download cache and the other environments, which are no part of it. */
const BESIDE_BASE = new Set(["/pkgs", "/envs"]);
/** Python finds its environment by its own real path, and installers edit the rest in place. */
const ALWAYS_COPIED = /^\/bin\/(?:python|pypy)[^/]*$|^\/conda-meta\/history$|\.(?:pth|egg-link|dist-info\/RECORD)$/;
/** Python replaces the first whole. Libraries must all come from one place, or macOS would load some twice. */
const LINKED_FIRST = /\.(?:pyc|a|dylib|so(?:\.\d+)*)$/;
/** A launcher names its environment's Python. Anything larger in `bin` is a compiled program. */
const LARGEST_LAUNCHER_BYTES = 2 ** 20;

/** An environment's files, less the paths in `without`. */
export function scanEnvironment(source: string, without: readonly string[]): Scan {
  const skipped = new Set(without);
  const beside: string[] = [];
  const files = scan(source, (key) => {
    if (BESIDE_BASE.has(key)) beside.push(key);
    return BESIDE_BASE.has(key) || skipped.has(source + key);
  });
  for (const key of beside) files.set(key, "f0");
  return files;
}

/**
 * Gives a slot its own copy of an environment, and returns the path. It lies beside the reality, where no runner looks
 * for tests, and keeps its name, by which tools tell conda's base.
 */
export async function copyEnvironment(source: string, files: Scan, slot: Slot, moves: Moves): Promise<string> {
  const folder = `environments/${shortDigest(source)}`;
  makeFolder(slot.dir, folder, "replace");
  const root = join(slot.dir, folder, basename(source));
  const dependency = { path: "", source, origin: source };
  await mirror(dependency, files, slot, [...moves, [source, root]], { root, linked: filesToLink(files) });
  return root;
}

/**
 * A small environment is copied whole. Of a large one the smallest files are, and the rest become links. Installers
 * remove a file before they write it, since conda and uv link files to their own caches too.
 */
export function filesToLink(files: Scan, mostBytes = MOST_COPIED_BYTES): Set<string> {
  const sizes = [...files]
    .filter(([, stamp]) => stamp.startsWith("f"))
    .map(([key, stamp]) => ({ key, bytes: sizeIn(stamp) }));
  const linked = new Set([...BESIDE_BASE]);
  if (sizes.reduce((sum, { bytes }) => sum + bytes, 0) <= mostBytes) return linked;
  let copiedBytes = 0;
  for (const { key, bytes } of sizes.sort((a, b) => a.bytes - b.bytes)) {
    if (ALWAYS_COPIED.test(key) || (key.startsWith("/bin/") && bytes <= LARGEST_LAUNCHER_BYTES)) continue;
    if (LINKED_FIRST.test(key) || copiedBytes + bytes > mostBytes) linked.add(key);
    else copiedBytes += bytes;
  }
  return linked;
}
