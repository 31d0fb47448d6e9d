import { constants, copyFileSync, lstatSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../core/files.ts";
import { folderOf, isWithin } from "../core/paths.ts";
import type { Moves } from "../core/relocate.ts";
import type { Dependency } from "../ecosystems/packages.ts";
import { mirror } from "./mirror.ts";
import type { RealityOptions } from "./options.ts";
import { LARGEST_SETTINGS_BYTES, movesOf, relocateSettings } from "./relocate.ts";
import { makeFolder, scan } from "./scan.ts";
import type { Slot } from "./slot.ts";

/** Copies the dependencies that cannot be overlaid into a slot, and returns the rest. */
export async function provideDependencies(
  { scans, objectStore }: RealityOptions,
  slot: Slot,
  dependencies: readonly Dependency[],
  mounted: boolean,
): Promise<Dependency[]> {
  const checkout = objectStore.repository.root;
  const overlays: Dependency[] = [];
  for (const dependency of dependencies) {
    const { path, source } = dependency;
    if (!makeFolder(slot.root, folderOf(path), "give-up")) continue;
    // Only a folder installed for this very checkout is right as it stands once the reality covers that path.
    if (mounted && source === join(checkout, path) && ifPresent(() => statSync(source))?.isDirectory()) {
      makeFolder(slot.root, path, "replace");
      overlays.push(dependency);
      continue;
    }
    const scanned = scans.get(source) ?? scan(source);
    scans.set(source, scanned);
    await mirror(dependency, scanned, slot, movesOf(dependency, checkout, slot.seenRoot));
  }
  return overlays;
}

/** Copies the carried files into a slot, with the paths in them moved, less those within `skipped`. */
export function provideCarried(
  { carried, objectStore }: RealityOptions,
  { root }: Slot,
  moves: Moves,
  skipped: readonly string[],
): void {
  for (const path of carried.filter((each) => !skipped.some((top) => isWithin(each, top)))) {
    const copy = join(root, path);
    // Where this tree tracks the path, the tree's own file stands.
    if (!makeFolder(root, folderOf(path), "give-up") || lstatSync(copy, { throwIfNoEntry: false })) continue;
    const source = join(objectStore.repository.root, path);
    ifPresent(() => {
      const { size, mode, atime, mtime } = statSync(source);
      const moved = moves.length > 0 && size <= LARGEST_SETTINGS_BYTES && relocateSettings(readFileSync(source), moves);
      if (moved) writeFileSync(copy, moved, { mode, flag: "wx" });
      else copyFileSync(source, copy, constants.COPYFILE_FICLONE);
      utimesSync(copy, atime, mtime);
    });
  }
}
