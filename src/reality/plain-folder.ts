import { lstatSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { ifPresent, listFolder, realPathOf, remove } from "../core/files.ts";

// Many tools pass over a path with a dot folder, such as ~/.cache. A slot's files then lie in a plain folder elsewhere.

const TO_PLAIN = "plain";
const TO_SLOT = ".slot";

export function hasDotFolder(path: string): boolean {
  return path.includes("/.");
}

export function plainFolderOf(slotDir: string): string | undefined {
  return ifPresent(() => readlinkSync(join(slotDir, TO_PLAIN)));
}

/** Undefined where no such place can be written. */
export function makePlainFolder(slotDir: string): string | undefined {
  const known = plainFolderOf(slotDir);
  if (known !== undefined && isPrivate(join(known, "..")) && isPrivate(known)) return known;
  for (const parent of parents()) {
    try {
      mkdirSync(parent, { recursive: true, mode: 0o700 });
      if (!isPrivate(parent)) continue;
      removeOrphansIn(parent);
      const folder = join(parent, basename(slotDir));
      for (const path of [folder, folder + TO_SLOT, join(slotDir, TO_PLAIN)]) remove(path);
      symlinkSync(slotDir, folder + TO_SLOT);
      symlinkSync(folder, join(slotDir, TO_PLAIN));
      mkdirSync(folder, { mode: 0o700 });
      return folder;
    } catch {
      // An agent's own sandbox may let it write to few places.
    }
  }
  return undefined;
}

/** Removes the plain folders whose slots are gone, as when the user has removed the cache. */
export function removeOrphanedPlainFolders(): void {
  for (const parent of parents().filter(isPrivate)) removeOrphansIn(parent);
}

function removeOrphansIn(parent: string): void {
  for (const link of listFolder(parent).filter((name) => name.endsWith(TO_SLOT))) {
    try {
      if (plainFolderOf(readlinkSync(join(parent, link))) !== undefined) continue;
      // The slot's own link is made just after this one.
      if (ifPresent(() => lstatSync(readlinkSync(join(parent, link)))) !== undefined) continue;
      for (const name of [link.slice(0, -TO_SLOT.length), link]) remove(join(parent, name));
    } catch {
      // Another process is removing it too.
    }
  }
}

/** /var/tmp is on disk and outlasts a restart, which /tmp often does not. */
function parents(): string[] {
  const shared = ["/var/tmp", tmpdir()].map((folder) => join(folder, `dojo-${process.getuid?.()}`));
  return [...(process.platform === "darwin" ? [join(homedir(), "Library/Caches/dojo-realities")] : []), ...shared]
    .map((folder) => join(realPathOf(join(folder, "..")), basename(folder)))
    .filter((folder) => !hasDotFolder(folder) && !folder.includes(":"));
}

/** Any user can make a folder of that name in a shared place. */
function isPrivate(folder: string): boolean {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  return stats?.isDirectory() === true && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
}
