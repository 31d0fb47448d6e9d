import { DojoError } from "../core/errors.ts";
import { manifestsIn } from "./manifests.ts";
import type { Repository } from "./repository.ts";
import { type GitOptions, git, splitNul } from "./run.ts";
import { type Edit, GITLINK, SYMLINK } from "./trees.ts";
import { recordsEndingIn, variableFilesIn } from "./variable-files.ts";

/** How the files differ from the index. A listed folder ends in "/". */
export interface Status {
  modified: string[];
  deleted: string[];
  conflicted: string[];
  untracked: string[];
  ignored: string[];
}

/** The index entries that `git status` does not look at in full, and those that may hold secrets or name siblings. */
export interface SpecialEntries {
  gitlinks: string[];
  symlinks: string[];
  assumedUnchanged: Edit[];
  skipped: Edit[];
  variableFiles: string[];
  manifests: string[];
  attributeFiles: string[];
}

const STATUS = [
  "status",
  "--porcelain",
  "-z",
  "-uall",
  "--ignored=matching",
  "--no-renames",
  "--ignore-submodules=all",
];
const CONFLICTS = new Set(["DD", "AU", "UD", "UA", "DU", "AA", "UU"]);

export async function readStatus(options: GitOptions): Promise<Status> {
  const status: Status = { modified: [], deleted: [], conflicted: [], untracked: [], ignored: [] };
  for (const line of splitNul(await git(STATUS, options))) {
    const [code, path] = [line.slice(0, 2), line.slice(3)];
    if (code !== "!!" && code[1] !== " " && path.includes("\uFFFD")) {
      throw new DojoError("unsupported", `The name of ${path} is not valid UTF-8.`, "Rename the file, or ignore it.");
    }
    if (code === "!!") status.ignored.push(path);
    else if (code === "??") status.untracked.push(path);
    else if (CONFLICTS.has(code)) status.conflicted.push(path);
    else if (code[1] === "D") status.deleted.push(path);
    else if (code[1] !== " ") status.modified.push(path);
  }
  return status;
}

export async function readSpecialEntries(options: GitOptions): Promise<SpecialEntries> {
  const listing = await git(["ls-files", "-z", "--stage", "-v"], options);
  const entries: SpecialEntries = {
    gitlinks: [],
    symlinks: [],
    assumedUnchanged: [],
    skipped: [],
    variableFiles: variableFilesIn(listing),
    manifests: manifestsIn(listing),
    attributeFiles: recordsEndingIn(listing, /\.gitattributes\0/g),
  };
  for (const [, tag, mode = "", id = "", path = ""] of `\0${listing}`.matchAll(
    /\0(?!H 100)(\S) (\d+) (\w+) \d\t([^\0]+)/g,
  )) {
    if (mode === SYMLINK) entries.symlinks.push(path);
    if (mode === GITLINK) entries.gitlinks.push(path);
    else if (tag === "S" || tag === "s") entries.skipped.push({ path, entry: { mode, id } });
    else if (tag === "h") entries.assumedUnchanged.push({ path, entry: { mode, id } });
  }
  return entries;
}

/** Every file that is tracked or would be. One in conflict comes once for each side. */
export async function listFiles(root: string): Promise<string[]> {
  return splitNul(await git(["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: root }));
}

/** Folders that hold no file, which no tree can hold. */
export async function emptyFolders({ root }: Repository): Promise<string[]> {
  const list = async (...flags: string[]): Promise<string[]> =>
    splitNul(await git(["ls-files", "-z", "--others", "--exclude-standard", "--directory", ...flags], { cwd: root }));
  const filled = new Set(await list("--no-empty-directory"));
  return (await list()).filter((path) => !filled.has(path));
}
