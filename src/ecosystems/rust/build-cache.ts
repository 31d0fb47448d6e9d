import { join } from "node:path";
import { subfoldersOf } from "../../core/subfolders.ts";
import type { BuildCache } from "../ecosystem.ts";
import { TARGET } from "./names.ts";

const FINGERPRINTS = ".fingerprint";
/** Cargo gives tests this folder to write in. */
const TEST_SCRATCH = "tmp";

export const buildCache: BuildCache = {
  folder: TARGET,
  outputsIn: profilesIn,
  // Git gives every file that it rewrites a new time, so Cargo sees each change. The programs beside these folders are
  // not kept, so none from another tree can be run.
  kept: ["deps", "build", "incremental", FINGERPRINTS],
  revealsSource: ["deps", "incremental"],
};

/**
 * Cargo writes to `target/PROFILE`, or with `--target` to `target/PLATFORM/PROFILE`. Both can have any name, and other
 * tools use `target` too, so a profile's folder is known by what it holds.
 */
function profilesIn(target: string): string[] {
  const foldersIn = (parent: string): string[] => subfoldersOf(parent).map((name) => join(parent, name));
  const isProfile = (folder: string): boolean => subfoldersOf(folder).includes(FINGERPRINTS);
  return foldersIn(target)
    .filter((folder) => folder !== join(target, TEST_SCRATCH))
    .flatMap((folder) => (isProfile(folder) ? [folder] : foldersIn(folder).filter(isProfile)));
}
