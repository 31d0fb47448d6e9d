import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { isAbsolute, join, parse, relative, sep } from "node:path";
import { ifPresent } from "../core/files.ts";
import { folderOf, upwardFrom } from "../core/paths.ts";

const MOST_LINKS = 40;

/**
 * The path from `root` (a real path) that a write to `path` would reach, through links that may dangle.
 * Undefined where that is outside the repository, under .git, in a submodule or not a plain file.
 */
export function locate(root: string, path: string): string | undefined {
  const target = followLinks(root, path);
  if (target === undefined || statsOf(target)?.isFile() === false) return undefined;
  const inside = relative(root, target);
  const parts = inside.split(sep);
  if (isAbsolute(inside) || parts.some((part) => /^(?:\.\.|\.git)$/i.test(part))) return undefined;
  const located = parts.join("/");
  const isClosed = (folder: string) =>
    statsOf(join(root, folder))?.isDirectory() === false || statsOf(join(root, folder, ".git")) !== undefined;
  return upwardFrom(folderOf(located)).slice(0, -1).some(isClosed) ? undefined : located;
}

export function statsOf(path: string): Stats | undefined {
  return ifPresent(() => lstatSync(path, { throwIfNoEntry: false }));
}

function followLinks(root: string, path: string): string | undefined {
  const pending = path.split("/");
  let reached = root;
  let links = 0;
  for (let part = pending.shift(); part !== undefined; part = pending.shift()) {
    const next = join(reached, part);
    if (statsOf(next)?.isSymbolicLink()) {
      if (++links > MOST_LINKS) return undefined;
      const target = readlinkSync(next);
      const top = parse(target).root;
      pending.unshift(...target.slice(top.length).split(sep));
      reached = top || reached;
    } else reached = next;
  }
  return reached;
}
