import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readlinkSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { diskFull, ranOutOfSpace } from "./disk.ts";
import { systemCodeOf } from "./errors.ts";
import { DRAFT_PREFIX, remove, removeAbandonedDrafts, replaceWhole } from "./files.ts";

/**
 * Lends a folder on a checkout's disk, in which to write every file before any is moved into place. So a full disk
 * changes nothing. The folder is in `scratch` where that can be, so that a crash leaves nothing in the checkout.
 */
export function withDrafts<T>(root: string, scratch: string | undefined, use: (folder: string) => T): T {
  let folder: string | undefined;
  const fail = (error: unknown): never => {
    throw ranOutOfSpace(error) ? diskFull(root) : error;
  };
  const tidy = (): void => {
    if (folder !== undefined) remove(folder);
  };
  try {
    folder = (scratch && outside(root, scratch)) || folderIn(root);
    writeFileSync(join(folder, ".gitignore"), "*\n");
    const result = use(join(folder, "files"));
    if (result instanceof Promise) return result.catch(fail).finally(tidy) as T;
    tidy();
    return result;
  } catch (error) {
    tidy();
    return fail(error);
  }
}

export function moveIntoPlace(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  try {
    renameSync(from, to);
  } catch (error) {
    // One disk can be mounted in two places, and another inside the checkout.
    if (systemCodeOf(error) !== "EXDEV") throw error;
    replaceWhole(to, (draft) => {
      if (lstatSync(from).isSymbolicLink()) symlinkSync(readlinkSync(from), draft);
      else copyFileSync(from, draft, constants.COPYFILE_EXCL);
    });
  }
}

function outside(root: string, scratch: string): string | undefined {
  try {
    mkdirSync(scratch, { recursive: true });
    return statSync(scratch).dev === statSync(root).dev ? folderIn(scratch) : undefined;
  } catch {
    // An agent's sandbox may keep the Git folder read-only.
    return undefined;
  }
}

function folderIn(parent: string): string {
  removeAbandonedDrafts(parent);
  return mkdtempSync(join(parent, `${DRAFT_PREFIX}${process.pid}-`));
}
