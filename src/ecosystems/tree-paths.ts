import { posix } from "node:path";
import { inFolder, isWithin } from "../core/paths.ts";
import type { ListedFiles } from "../git/reader.ts";
import { type Arg, argOf } from "../shell/arg.ts";
import { escapeGlob, globOf, literalOf, matchesGlob } from "../shell/glob.ts";

/** Stands for the repository's root where a shell line needs an absolute path. */
export const ROOT = "/repository";

export function absolutePath(path: string): string {
  return posix.join(ROOT, path);
}

/** A path as typed in a repository folder, from the repository's root. Undefined if it leaves the repository. */
export function repositoryPath(folder: string, typed: string): string | undefined {
  const path = posix.resolve(ROOT, folder, typed);
  return isWithin(path, ROOT) ? path.slice(ROOT.length + 1) : undefined;
}

/** The paths that a word may stand for in a folder. A plain word gives its path, whether that exists or not. */
export async function pathsOf(word: Arg, folder: string, files: ListedFiles): Promise<string[]> {
  const pieces = word.pieces.filter(({ text }) => text !== "");
  const [first, second] = pieces;
  // As in "$DIR/check.js", an unknown start may be any folder.
  const isAnywhere = /^un/.test(first?.kind ?? "") && second?.text.startsWith("/");
  const glob = isAnywhere ? `/${ROOT}/**${globOf(argOf(pieces.slice(1))).replaceAll("/..", "")}` : globOf(word);
  const pattern = repositoryPath(escapeGlob(folder), glob);
  if (pattern === undefined) return [];
  const literal = literalOf(pattern);
  return literal === undefined ? matching(pattern, files) : [literal];
}

/** The files and folders of a tree that a glob matches. */
export function matching(glob: string, files: ListedFiles): Promise<string[]> {
  const below = async (folder: string, [part, ...rest]: string[]): Promise<string[]> => {
    if (part === undefined) return [folder];
    const entries = [...(await files.entries(folder))].filter(([name]) => name !== "node_modules");
    const searches = entries
      .filter(([name, isFolder]) => (isFolder || (part !== "**" && rest.length === 0)) && matchesGlob(part, name))
      .map(([name]) => below(inFolder(folder, name), part === "**" ? [part, ...rest] : rest));
    return (await Promise.all(part === "**" ? [below(folder, rest), ...searches] : searches)).flat();
  };
  return below("", glob.split("/"));
}
