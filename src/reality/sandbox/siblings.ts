import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { listFolder } from "../../core/files.ts";
import { isWithin, nameOf } from "../../core/paths.ts";
import { subfoldersOf } from "../../core/subfolders.ts";
import { looksSecret } from "../secret-names.ts";
import { isPackage } from "../siblings.ts";

const PACKAGE_FILE = /^(?:[jt]sconfig.*\.json|(?:requirements|constraints).*\.txt|.*\.(?:tgz|whl|tar\.gz))$/;
const DEEPEST_SEARCH = 3;

/** A manifest can name any path, so the sandbox shows only the siblings that are packages, less their secrets. */
export function siblingsInSandbox(
  checkout: string,
  siblings: readonly string[],
): { shown: string[]; hidden: string[] } {
  const isApart = (path: string): boolean => path !== "/" && ![checkout, homedir()].some((own) => isWithin(own, path));
  /** A member of a workspace takes settings and packages from the folders above it. */
  const withWorkspace = (path: string): string[] =>
    isApart(path) ? [...(isPackage(path) ? [path] : []), ...withWorkspace(dirname(path))] : [];
  const shown = siblings.flatMap((path) => {
    const real = realpathSync(path);
    if (statSync(real).isFile()) return PACKAGE_FILE.test(nameOf(real)) ? [path] : [];
    return isApart(real) ? withWorkspace(path) : [];
  });
  const distinct = [...new Set(shown)];
  return { shown: distinct, hidden: distinct.flatMap((path) => secretsIn(path, DEEPEST_SEARCH)) };
}

function secretsIn(folder: string, depth: number): string[] {
  const isHidden = (name: string): boolean => name === ".git" || looksSecret(name);
  const inner = depth > 1 ? subfoldersOf(folder).filter((name) => name !== "node_modules" && !isHidden(name)) : [];
  return [
    ...listFolder(folder).flatMap((name) => (isHidden(name) ? join(folder, name) : [])),
    ...inner.flatMap((name) => secretsIn(join(folder, name), depth - 1)),
  ];
}
