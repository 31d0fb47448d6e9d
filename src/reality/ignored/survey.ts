import { accessSync, constants, existsSync, lstatSync, opendirSync, type Stats } from "node:fs";
import { type Scan, stampOf } from "../scan.ts";

export interface Size {
  entries: number;
  bytes: number;
}

/** What was seen of one ignored file or folder. */
export interface Survey extends Size {
  /** From the checkout's root. */
  path: string;
  isFolder: boolean;
  /** Its keys are from the checkout's root too. */
  files: Scan;
  /** False where the walk stopped at its limit, so that the size is only the least that it can be. */
  isComplete: boolean;
  newestMs: number;
  /** What the walk was told to pass over. */
  omitted: string[];
}

export type Omits = (path: string, stats: Stats) => boolean;

/** Walks an ignored path, top first, and stops once it has passed a limit. A larger folder costs no more. */
export function survey(root: string, path: string, limit: Size, omits: Omits): Survey {
  const seen: Survey = {
    ...{ path, isFolder: false, files: new Map(), isComplete: true },
    ...{ entries: 0, bytes: 0, newestMs: 0, omitted: [] },
  };
  const folders: string[] = [];
  const visit = (at: string): void => {
    const stats = readableStats(`${root}/${at}`);
    seen.entries++;
    if (stats === undefined) return;
    if (omits(at, stats)) return void seen.omitted.push(at);
    seen.files.set(`/${at}`, stampOf(stats));
    seen.newestMs = Math.max(seen.newestMs, stats.mtimeMs);
    if (stats.isDirectory()) folders.push(at);
    else seen.bytes += stats.size;
  };
  visit(path);
  seen.isFolder = folders.length > 0;
  for (const folder of folders) {
    for (const name of namesIn(`${root}/${folder}`)) {
      if (exceeds(seen, limit)) return { ...seen, isComplete: false };
      visit(`${folder}/${name}`);
    }
  }
  return seen;
}

export function exceeds({ entries, bytes }: Size, limit: Size): boolean {
  return entries > limit.entries || bytes > limit.bytes;
}

export function isCheckout(folder: string): boolean {
  return existsSync(`${folder}/.git`);
}

/** Undefined for a socket or a pipe, and for a folder that the user cannot read, such as a container's volume. */
function readableStats(path: string): Stats | undefined {
  try {
    const stats = lstatSync(path);
    if (stats.isDirectory()) accessSync(path, constants.R_OK | constants.X_OK);
    return stats.isDirectory() || stats.isFile() || stats.isSymbolicLink() ? stats : undefined;
  } catch {
    return undefined;
  }
}

/** Reading a whole folder at once would take a second for a million names. */
function* namesIn(path: string): Generator<string> {
  let folder: ReturnType<typeof opendirSync> | undefined;
  try {
    folder = opendirSync(path, { bufferSize: 256 });
    for (let entry = folder.readSync(); entry !== null; entry = folder.readSync()) yield entry.name;
  } catch {
    // The user's own tools may remove it at any time.
  } finally {
    folder?.closeSync();
  }
}
