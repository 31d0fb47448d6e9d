import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, realPathOf } from "../core/files.ts";
import { nameOf } from "../core/paths.ts";
import { HOLDS_VARIABLES } from "../process/secrets.ts";
import { gitInvocation, splitNul } from "./run.ts";

const ENDS_IN_VARIABLE_FILE = /\.(?:env[^/\0]*|npmrc)\0/g;
const ENDS_IN_FOLDER = /\/\0/g;
const FOLDERS_PER_CALL = 500;
/** Reading a large index takes longer than walking the folders that it does not know. */
const NO_INDEX = { GIT_INDEX_FILE: "/nonexistent/index", GIT_LITERAL_PATHSPECS: "1" };

/**
 * The `.env` and `.npmrc` files, in every folder that Git tracks or does not ignore, and in nested
 * repositories. Unlike `git status`, this looks at no file's times.
 */
export function findVariableFiles(root: string): string[] {
  // With no ignore rules, this lists all that is in the tracked folders and enters no other.
  let listing = ask(root, ["ls-files", "-z", "--cached", "--others", "--directory"]);
  const untracked = recordsEndingIn(listing, ENDS_IN_FOLDER);
  const nested = submodulesOf(root);
  for (let at = 0; at < untracked.length; at += FOLDERS_PER_CALL) {
    const args = ["ls-files", "-z", "--others", "--exclude-standard", "--exclude=!.env*", "--exclude=!.npmrc", "--"];
    const inside = ask(root, [...args, ...untracked.slice(at, at + FOLDERS_PER_CALL)], NO_INDEX);
    listing += inside;
    // A linked worktree has a file there, and is no part of this checkout.
    const isRepository = (folder: string) => ifPresent(() => statSync(join(root, folder, ".git")))?.isDirectory();
    nested.push(...recordsEndingIn(inside, ENDS_IN_FOLDER).filter(isRepository));
  }
  const within = (folder: string): string[] => findVariableFiles(join(root, folder)).map((path) => join(folder, path));
  return [...variableFilesIn(listing), ...nested.flatMap(within)];
}

/** Such files in a listing of `git ls-files -z`, with or without `--stage`. */
export function variableFilesIn(listing: string): string[] {
  return recordsEndingIn(listing, ENDS_IN_VARIABLE_FILE).filter((path) => HOLDS_VARIABLES.test(nameOf(path)));
}

/** Splitting a listing of the whole checkout would cost as much as making it. */
export function recordsEndingIn(listing: string, end: RegExp): string[] {
  return [...listing.matchAll(end)].map(({ index, 0: { length } }) =>
    listing.slice(listing.lastIndexOf("\0", index) + 1, index + length - 1).replace(/^\S \d+ \w+ \d\t/, ""),
  );
}

function submodulesOf(root: string): string[] {
  const isBelow = (path: string): boolean => realPathOf(join(root, path)).startsWith(`${realPathOf(root)}/`);
  if (!existsSync(join(root, ".gitmodules"))) return [];
  return splitNul(ask(root, ["config", "-z", "--file=.gitmodules", "--get-regexp", "\\.path$"]))
    .map((setting) => setting.slice(setting.indexOf("\n") + 1))
    .filter((path) => isBelow(path) && existsSync(join(root, path, ".git")));
}

/** Its callers cannot wait. */
function ask(cwd: string, args: string[], variables?: NodeJS.ProcessEnv): string {
  const { argv, env } = gitInvocation(args, { cwd, env: variables });
  return spawnSync("git", argv, { cwd, env, encoding: "utf8", maxBuffer: 2 ** 30 }).stdout ?? "";
}
