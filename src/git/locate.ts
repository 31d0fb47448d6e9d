import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { readText } from "../core/files.ts";

/** The Git folder that linked worktrees share, read from a checkout's files. Asking Git would double a hook's time. */
export function commonDirOf(root: string): string {
  const gitDir = resolve(root, /^gitdir: (.*)/.exec(readText(join(root, ".git")) ?? "")?.[1] ?? ".git");
  return realpathSync.native(resolve(gitDir, readText(join(gitDir, "commondir"))?.trim() ?? "."));
}

/** Where Dojo keeps a repository's evidence. It survives `git clean` and cannot be committed. */
export function homeOf({ commonDir }: { commonDir: string }): string {
  return `${commonDir}/hardknock`;
}
