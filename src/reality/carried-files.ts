import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, readText } from "../core/files.ts";
import { nameOf, upwardFrom } from "../core/paths.ts";
import { ECOSYSTEMS } from "../ecosystems/index.ts";
import { OTHER_CARRIED } from "../ecosystems/others.ts";
import { git, splitNul } from "../git/run.ts";

const SETTINGS = [...ECOSYSTEMS.flatMap(({ carried }) => carried.settings ?? []), ...OTHER_CARRIED];
const DEPENDENCY_LISTS = ECOSYSTEMS.flatMap(({ carried }) => carried.dependencyLists ?? []);

/** Whether a carried file chooses the code that the tests are built with. */
export function choosesDependencies(path: string): boolean {
  return DEPENDENCY_LISTS.includes(nameOf(path));
}

export function isEnvFile(path: string): boolean {
  return nameOf(path).startsWith(".env");
}

export function isUsuallyCarried(root: string, path: string): boolean {
  if (!(isEnvFile(path) || SETTINGS.includes(nameOf(path)) || choosesDependencies(path))) return false;
  return isFile(join(root, path));
}

/** The ignored files that `.worktreeinclude` and the `carry` setting name. A large folder is walked only if they name it. */
export async function namedFiles(
  root: string,
  ignoredPaths: readonly string[],
  carry: readonly string[],
  installed: readonly string[],
  large: readonly string[],
): Promise<string[]> {
  const ignored = new Set(ignoredPaths);
  const patterns = carry.map((pattern) => `--exclude=${pattern.replace(/^\.\//, "/")}`);
  if (existsSync(join(root, ".worktreeinclude"))) patterns.push("--exclude-from=.worktreeinclude");
  if (patterns.length === 0) return [];
  const named = [...carry, readText(join(root, ".worktreeinclude")) ?? ""].join("\n");
  const except = [...installed, ...large.filter((path) => !named.includes(nameOf(path)))].map(
    (path) => `:(exclude,literal)${path}`,
  );
  const listing = await git(["ls-files", "-z", "--others", "--ignored", ...patterns, "--", ".", ...except], {
    cwd: root,
  });
  return splitNul(listing).filter((path) => upwardFrom(path).some((at) => ignored.has(at)) && isFile(join(root, path)));
}

function isFile(path: string): boolean {
  return ifPresent(() => statSync(path))?.isFile() ?? false;
}
