import { type Stats, statSync } from "node:fs";
import { basename, dirname, join, normalize } from "node:path";
import { realPathOf } from "../core/files.ts";
import { type Arg, argOf, type Search } from "../shell/arg.ts";
import { foundBy, mayFind, searchIn } from "../shell/find.ts";
import { escapeGlob, globOf, literalOf, matchesGlob } from "../shell/glob.ts";
import type { Effect } from "./effects.ts";

/** The paths that an effect reaches. */
export interface Target {
  /** Absolute, with links resolved: the path itself, or the folder above its first wildcard. */
  base: string;
  /** A glob for each level below the base. */
  globs: string[];
  search: Search | undefined;
  recursive: boolean;
  /** The wildcards stand for something unknown, so it may reach less than they match. */
  uncertain: boolean;
}

/** Undefined where not even its folder can be told. */
export function targetOf({ kind, path, recursive }: Effect, folder: string | undefined): Target | undefined {
  const search = searchIn(path);
  const word = search?.root ?? path;
  if (startsUnknown(word)) return undefined;
  const glob = globOf(word);
  if (folder === undefined && !glob.startsWith("/")) return undefined;
  const levels = namesOf(normalize(glob.startsWith("/") ? glob : `${escapeGlob(folder ?? "")}/${glob}`));
  const wildAt = levels.findIndex((level) => literalOf(level) === undefined);
  const globs = wildAt < 0 ? [] : levels.slice(wildAt);
  const typed = `/${levels
    .slice(0, levels.length - globs.length)
    .map(literalOf)
    .join("/")}`;
  // Deleting or moving a link leaves what it points at alone, unless a slash follows its name.
  const stopsAtLink = (kind === "delete" || kind === "move") && wildAt < 0 && !/(?:^|\/)\.{0,2}$/.test(glob);
  const base = stopsAtLink ? join(realPathOf(dirname(typed)), basename(typed)) : realPathOf(typed);
  return { base, globs, search, recursive, uncertain: word.unknown };
}

function startsUnknown({ pieces }: Arg): boolean {
  const first = pieces.find(({ text }) => text !== "");
  if (first?.kind === "found") return startsUnknown(first.search.root);
  return first?.kind === "unknown" || first?.kind === "unset";
}

/** The word that is left if the variables that nothing sets are empty. Undefined if it has none. */
export function withUnsetEmpty(path: Arg): Arg | undefined {
  const search = searchIn(path);
  if (search) {
    const root = withUnsetEmpty(search.root);
    return root && foundBy({ ...search, root });
  }
  const left = argOf(path.pieces.filter(({ kind }) => kind !== "unset"));
  return left.text !== "" && left.text !== path.text ? left : undefined;
}

/** The path as the command names it. */
export function labelOf({ path }: Effect): string {
  return (searchIn(path)?.root ?? path).text;
}

/** Whether the effect reaches an absolute path, by naming it or a folder above it. */
export function reaches(target: Target, path: string, isFolder = false): boolean {
  const { base, globs } = target;
  if (!isUnder(path, base)) return false;
  const names = namesOf(path.slice(base.length));
  // In zsh, and in Bash with globstar, `**/` is any number of folders.
  const deepAt = globs.slice(0, -1).indexOf("**");
  if (deepAt < 0) return reachesNames(target, names, isFolder);
  return names.some((_, depth) =>
    reachesNames({ ...target, globs: globs.toSpliced(deepAt, 1, ...Array(depth).fill("*")) }, names, isFolder),
  );
}

function reachesNames({ globs, search, recursive }: Target, names: string[], isFolder: boolean): boolean {
  if (!globs.every((glob, level) => matchesName(glob, names[level]))) return false;
  const below = names.slice(globs.length);
  if (!search) return recursive || below.length === 0;
  if (mayFind(search, below, isFolder)) return true;
  // rm refuses to remove ".", which is what find calls its usual root.
  const isFound = (_: string, depth: number): boolean =>
    (depth > 0 || search.root.text !== ".") && mayFind(search, below.slice(0, depth), true);
  return recursive && below.some(isFound);
}

/** Whether the effect may reach something inside a folder at or below its base. */
export function mayReachInto({ base, globs, search, recursive }: Target, folder: string): boolean {
  const names = namesOf(folder.slice(base.length));
  const deepAt = globs.indexOf("**");
  const fixed = globs.slice(0, Math.min(names.length, deepAt < 0 ? globs.length : deepAt));
  if (!fixed.every((glob, level) => matchesName(glob, names[level]))) return false;
  return recursive || deepAt >= 0 || names.length < globs.length + (search?.mostDepth ?? 0);
}

/** A folder with all that it holds. */
export function wholeFolder(base: string): Target {
  return { base, globs: [], search: undefined, recursive: true, uncertain: false };
}

/** Whether it takes all that its base holds, as `base/*` does. */
export function takesAll({ globs, search, recursive, uncertain }: Target): boolean {
  if (uncertain || search?.narrowed || !globs.every((glob) => /^\*+$/.test(glob))) return false;
  return recursive || search !== undefined || globs.length > 0;
}

/** For absolute paths, where the root too is a folder. */
export function isUnder(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** Undefined for a path that is missing or cannot be looked at. */
export function statsAt(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function isFolder(path: string): boolean {
  return statsAt(path)?.isDirectory() ?? false;
}

function namesOf(path: string): string[] {
  return path.split("/").filter((name) => name !== "");
}

/** The shell's wildcards pass over a leading dot. */
function matchesName(glob: string, name: string | undefined): boolean {
  return name !== undefined && (!name.startsWith(".") || glob.startsWith(".")) && matchesGlob(glob, name);
}
