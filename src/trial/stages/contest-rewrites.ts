import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../core/digest.ts";
import { ifPresent } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";
import { git, splitNul } from "../../git/run.ts";
import { slotOptions } from "../../reality/slot-tree.ts";
import type { TrialContext } from "../context.ts";

/** A test runner writes a missing snapshot as readily as it rewrites a wrong one. */
const SNAPSHOTS = ["*.snap", "*.snapshot", "*.ambr", "*.golden", "*.approved.*", "*__snapshots__/*", "*-snapshots/*"];

/** The tracked files whose content the last run left changed in the candidate's reality, and its new snapshots. */
export async function changedFiles({ realityPair, checkout }: TrialContext): Promise<Map<string, string>> {
  const { slot } = realityPair.realities.new;
  // The slot's own index is out of a run's reach, so a run that commits its changes does not hide them.
  const options = slotOptions(checkout.objectStore, slot);
  const config = [...(options.config ?? []), "core.fileMode=false"];
  const listings = await Promise.all([
    git(["ls-files", "-z", "--modified"], { ...options, config }),
    git(["ls-files", "-z", "--others", "--exclude-standard", "--", ...SNAPSHOTS], options),
  ]);
  const isInstalled = (path: string): boolean =>
    realityPair.dependencies.new.some((dependency) => isWithin(path, dependency.path));
  const paths = listings.flatMap(splitNul).filter((path) => !isInstalled(path));
  return new Map(paths.map((path) => [path, stateOf(join(slot.root, path))]));
}

function stateOf(path: string): string {
  const stats = ifPresent(() => lstatSync(path));
  if (stats?.isSymbolicLink()) return `link to ${readlinkSync(path)}`;
  return stats?.isFile() && stats.mode & 0o400 ? digest(readFileSync(path)) : "no file";
}
