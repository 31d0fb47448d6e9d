import { mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { remove } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";

/**
 * A home folder for a sandbox that cannot cover the real one. Git and others stop at settings that exist and cannot be
 * read. Links keep each readable path where its program looks for it.
 */
export function makeScratchHome(folder: string, readable: readonly string[], home = homedir()): void {
  remove(folder);
  mkdirSync(folder, { recursive: true });
  const inHome = [...new Set(readable)].filter((path) => path !== home && isWithin(path, home));
  for (const path of inHome.filter((each) => !inHome.some((other) => other !== each && isWithin(each, other)))) {
    const link = join(folder, relative(home, path));
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(path, link);
  }
}
