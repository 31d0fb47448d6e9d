import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { systemCodeOf } from "./errors.ts";

/** The writer's process id follows it. */
export const DRAFT_PREFIX = ".dojo-draft-";

const ABSENT = new Set(["ENOENT", "ENOTDIR", "EISDIR"]);

/** Runs a file system call, giving undefined where there is no such file. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (ABSENT.has(systemCodeOf(error) ?? "")) return undefined;
    throw error;
  }
}

/** UTF-8, without the byte order mark that Windows editors add. */
export function textOf(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

export function readText(path: string): string | undefined {
  return ifPresent(() => textOf(readFileSync(path)));
}

export function listFolder(path: string): string[] {
  return ifPresent(() => readdirSync(path)) ?? [];
}

/** A reader, or a process that comes after a crash, sees the old content or the new and never half. */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  replaceWhole(path, (draft) => writeWithMode(draft, content, mode));
}

export function writeWithMode(path: string, content: string | Uint8Array, mode: number | undefined): void {
  writeFileSync(path, content, { mode });
  // The umask may have taken bits away.
  if (mode !== undefined) chmodSync(path, mode);
}

export function replaceWhole(path: string, write: (draft: string) => void): void {
  removeAbandonedDrafts(dirname(path));
  const draft = join(dirname(path), `${DRAFT_PREFIX}${process.pid}-${crypto.randomUUID()}`);
  try {
    write(draft);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Removes the drafts in a folder whose writers were killed. */
export function removeAbandonedDrafts(folder: string): void {
  for (const name of listFolder(folder).filter((each) => each.startsWith(DRAFT_PREFIX))) {
    try {
      process.kill(Number.parseInt(name.slice(DRAFT_PREFIX.length), 10), 0);
    } catch (error) {
      if (systemCodeOf(error) === "ESRCH") remove(join(folder, name));
    }
  }
}

/** Removes a file or a tree, read-only folders included. It never follows a link. */
export function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    openUp(path);
    rmSync(path, { recursive: true, force: true });
  }
}

/** Renames a file or a tree, or copies it where it goes to another disk. */
export function move(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (systemCodeOf(error) !== "EXDEV") throw error;
    cpSync(from, to, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    remove(from);
  }
}

/** Gives the owner full access to every folder of a tree. */
function openUp(path: string): void {
  const stats = ifPresent(() => lstatSync(path));
  if (!stats?.isDirectory()) return;
  if ((stats.mode & 0o700) !== 0o700) chmodSync(path, stats.mode | 0o700);
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    if (entry.isDirectory()) openUp(join(path, entry.name));
  }
}

/** Resolves the links in as much of an absolute path as exists. */
export function realPathOf(path: string): string {
  const existing = existingPartOf(path);
  try {
    return resolve(realpathSync.native(existing), `./${path.slice(existing.length)}`);
  } catch {
    // A link such as /dev/fd/3 can lead to a pipe, which has no path.
    return path;
  }
}

export function existingPartOf(path: string): string {
  let existing = "/";
  for (const { index } of `${path}/`.matchAll(/(?<!^)\//g)) {
    if (!existsSync(path.slice(0, index))) break;
    existing = path.slice(0, index);
  }
  return existing;
}
