import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { DRAFT_PREFIX, ifPresent, readText } from "../core/files.ts";
import { folderOf, isWithin, nameOf, upwardFrom } from "../core/paths.ts";
import { outsideEnvironments } from "../ecosystems/python/project-environments.ts";
import { mainCheckoutOf, type Repository } from "../git/repository.ts";
import { git, splitNul } from "../git/run.ts";
import type { LocalPaths } from "../git/snapshot.ts";
import { HOLDS_VARIABLES } from "../process/secrets.ts";

/** An installed folder (or file) that a reality needs and Git does not hold. */
export interface Dependency {
  /** Its place in a reality. */
  path: string;
  /** Its real path on disk. */
  source: string;
  /** The checkout that it was installed for, whose path it may name. */
  origin: string;
}

/** What becomes of the paths that a snapshot leaves out. */
export interface UntrackedFiles {
  dependencies: Dependency[];
  carried: string[];
  leftBehind: string[];
}

const ENV_FILE = /^\.env(?:$|[._-])(?!.*(?:example|sample|template|dist)$)/;
const CARRIED_NAME = /^(?:\.env.*|\.npmrc|\.python-version|\.nvmrc|\.tool-versions)$/;
/** Libraries often ignore these, and they choose the code that the tests are built with. */
export const CHOOSES_DEPENDENCIES = /(?:^|\/)(?:Cargo\.lock|go\.work(?:\.sum)?)$/;
const DEPENDENCY_PATH =
  /(?:^|\/)(?:node_modules(?:\/.+)?|vendor(?:\/bundle)?|\.pnp\.(?:cjs|loader\.mjs|data\.json)|\.yarn(?:\/(?:cache|unplugged|install-state\.gz))?)$/;
const CLUTTER =
  /(?:^|\/)(?:__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache|\.DS_Store|\.idea|\.vscode)$|\.(?:pyc|log)$/;

/** Installed packages and local secrets are no part of a patch, even where nothing ignores them. */
export const localPaths: LocalPaths = (untracked) => {
  const virtualenvs = virtualenvsAmong(untracked);
  return (path) =>
    /(?:^|\/)(?:node_modules|__pycache__)(?:\/|$)|(?:^|\/)(?:\.?venv|\.DS_Store)$/.test(path) ||
    ENV_FILE.test(nameOf(path)) ||
    path.includes(DRAFT_PREFIX) ||
    virtualenvs.some((folder) => isWithin(path, folder));
};

export async function classifyUntracked(
  repository: Repository,
  leftOut: readonly string[],
  tracked: (path: string) => Promise<boolean>,
  carry: readonly string[] = [],
): Promise<UntrackedFiles> {
  const { root } = repository;
  const paths = await wholeFolders(leftOut, tracked);
  const dependencies = dependencyPaths(root, paths).flatMap((path) => {
    const source = ifPresent(() => realpathSync(join(root, path)));
    if (source === undefined) return [];
    // A folder linked in from another checkout names that checkout's path.
    const origin = source.endsWith(`/${path}`) ? source.slice(0, -path.length - 1) : root;
    return [{ path, source, origin }];
  });
  const rest = paths.filter((path) => !dependencies.some((dependency) => isWithin(path, dependency.path)));
  const usual = rest.filter((path) => isUsuallyCarried(root, path));
  const carried = new Set([...usual, ...(await namedFiles(root, new Set(rest), dependencies, carry))]);
  return {
    dependencies: [
      ...dependencies,
      ...inheritedModules(repository, dependencies),
      ...(await outsideEnvironments(root, dependencies)),
    ],
    carried: [...carried],
    leftBehind: rest.filter((path) => !carried.has(path) && !CLUTTER.test(path)),
  };
}

function isUsuallyCarried(root: string, path: string): boolean {
  if (!(CARRIED_NAME.test(nameOf(path)) || CHOOSES_DEPENDENCIES.test(path)) || !isFile(join(root, path))) return false;
  // A folder that a Go workspace names from outside is not beside the reality, or is the user's own.
  return nameOf(path) !== "go.work" || !/[\s"](?:\.\.|\/[^/])/.test(readText(join(root, path)) ?? "");
}

/** What a sandbox may be given: nothing that usually holds secrets. */
export function withoutEnvFiles(carried: readonly string[]): string[] {
  return carried.filter((path) => !HOLDS_VARIABLES.test(nameOf(path)));
}

/** The installed folders among some paths that Git does not track. */
export function dependencyPaths(root: string, paths: readonly string[]): string[] {
  const virtualenvs = virtualenvsAmong(paths);
  const others = paths.filter((path) => !virtualenvs.some((folder) => isWithin(path, folder)));
  return [
    ...virtualenvs,
    ...others.filter((path) => DEPENDENCY_PATH.test(path) || isPythonEnvironment(join(root, path))),
  ];
}

export function isPythonEnvironment(path: string): boolean {
  return existsSync(join(path, "pyvenv.cfg")) || existsSync(join(path, "conda-meta"));
}

/** A virtualenv that ignores itself from within, or not at all, is listed file by file. */
function virtualenvsAmong(paths: readonly string[]): string[] {
  return paths.filter((path) => path.endsWith("/pyvenv.cfg") && !/(?:^|\/)\.[nt]ox\//.test(path)).map(folderOf);
}

/** Lists an unignored `node_modules` once, unless Git tracks a part of it. */
async function wholeFolders(
  leftOut: readonly string[],
  tracked: (path: string) => Promise<boolean>,
): Promise<string[]> {
  const paths = new Set<string>();
  for (const path of leftOut) {
    const folder = /^(?:.*?\/)??(?:node_modules|__pycache__)(?=\/.)/.exec(path)?.[0];
    paths.add(folder !== undefined && !(await tracked(folder)) ? folder : path.replace(/\/$/, ""));
  }
  return [...paths];
}

/** The ignored files that `.worktreeinclude` and the `carry` setting name. */
async function namedFiles(
  root: string,
  ignored: ReadonlySet<string>,
  dependencies: readonly Dependency[],
  carry: readonly string[],
): Promise<string[]> {
  const patterns = carry.map((pattern) => `--exclude=${pattern.replace(/^\.\//, "/")}`);
  if (existsSync(join(root, ".worktreeinclude"))) patterns.push("--exclude-from=.worktreeinclude");
  if (patterns.length === 0) return [];
  const except = dependencies.map(({ path }) => `:(exclude,literal)${path}`);
  const listing = await git(["ls-files", "-z", "--others", "--ignored", ...patterns, "--", ".", ...except], {
    cwd: root,
  });
  return splitNul(listing).filter((path) => upwardFrom(path).some((at) => ignored.has(at)) && isFile(join(root, path)));
}

/** A worktree nested in its main checkout finds that checkout's packages by Node's upward search. */
function inheritedModules(repository: Repository, own: readonly Dependency[]): Dependency[] {
  const main = mainCheckoutOf(repository);
  if (main === undefined || !isWithin(dirname(repository.root), main)) return [];
  const source = ifPresent(() => realpathSync(join(main, "node_modules")));
  const path = "node_modules";
  return source === undefined || own.some((dependency) => dependency.path === path)
    ? []
    : [{ path, source, origin: main }];
}

function isFile(path: string): boolean {
  return ifPresent(() => statSync(path))?.isFile() ?? false;
}
