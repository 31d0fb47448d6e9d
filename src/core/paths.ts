import { escapeRegExp } from "./words.ts";

/** Whether `path` is `folder` or lies under it. The empty folder is the repository's root. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** The folder of a repository path; the root is "". */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The name by which code imports a file: "b" for a/b.js, and for a/b/index.js. */
export function moduleNameOf(path: string): string {
  return nameOf(path.replace(/\/(?:index|__init__|mod)(?:\.\w+)?$|\.\w+$/, ""));
}

export function isProse(path: string): boolean {
  return /\.(?:md|mdc|rst|adoc)$|(?:^|\/)(?:LICENSE|CHANGELOG|\.gitignore)$/i.test(path);
}

export function inFolder(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

/** A repository folder and each one above it, nearest first, ending in the root. */
export function upwardFrom(folder: string): string[] {
  return folder === "" ? [""] : [folder, ...upwardFrom(folderOf(folder))];
}

/** Rewrites each mention of the absolute folder `from`, but not of a neighbour such as `from-2`. */
export function replaceFolder(text: string, from: string, to: string): string {
  if (!text.includes(from)) return text;
  const mention = new RegExp(`(?<![\\p{L}\\p{N}_.~-]|:/)${escapeRegExp(from)}(?=$|[/:;,'"\\s)?\`])`, "gu");
  return text.replace(mention, () => to);
}
