import { accessSync, constants, mkdirSync, readdirSync, realpathSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DojoError } from "../core/errors.ts";
import { ifPresent, removeAbandonedDrafts, writeWithMode } from "../core/files.ts";
import { folderOf, upwardFrom } from "../core/paths.ts";
import { moveIntoPlace, withDrafts } from "../core/temp-files.ts";
import { oneLine } from "../report/paint.ts";
import { locate, statsOf } from "./locate.ts";
import type { ContextPlan } from "./plan.ts";

/** Carries out a plan. It deletes last, so an interruption loses no entry that was moving to another file. */
export function applyContext(root: string, { changes }: ContextPlan, scratch?: string): void {
  const top = realpathSync(root);
  const stray = changes.find(({ path }) => locate(top, path) !== path);
  if (stray !== undefined) {
    throw new DojoError(
      "bad_context",
      `${oneLine(stray.path)} is no longer a plain file inside the repository.`,
      "Nothing was written. Run `dojo context --write` again.",
    );
  }
  const locked = changes.find(({ path }) => !canWriteIn(top, folderOf(path)));
  if (locked !== undefined)
    throw new DojoError(
      "bad_context",
      `The folder of ${oneLine(locked.path)} cannot be written.`,
      "Nothing was written. Check its permissions.",
    );
  removeAbandonedDrafts(top);
  const written = changes.flatMap(({ path, content }) =>
    content === null ? [] : [{ file: join(top, path), content }],
  );
  if (written.length > 0) withDrafts(top, scratch, (drafts) => write(written, drafts));
  for (const { path, content } of changes) if (content === null) erase(top, path);
}

function canWriteIn(root: string, folder: string): boolean {
  try {
    accessSync(join(root, upwardFrom(folder).find((each) => statsOf(join(root, each))) ?? ""), constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function write(files: readonly { file: string; content: Buffer }[], drafts: string): void {
  mkdirSync(drafts);
  for (const [n, { file, content }] of files.entries()) {
    const mode = statsOf(file)?.mode;
    writeWithMode(join(drafts, `${n}`), content, mode === undefined ? undefined : mode & 0o777);
  }
  for (const [n, { file }] of files.entries()) moveIntoPlace(join(drafts, `${n}`), file);
}

function erase(root: string, path: string): void {
  rmSync(join(root, path), { force: true });
  for (const folder of upwardFrom(folderOf(path)).slice(0, -1)) {
    if (ifPresent(() => readdirSync(join(root, folder)))?.length !== 0) return;
    rmdirSync(join(root, folder));
  }
}
