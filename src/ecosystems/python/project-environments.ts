import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { listFolder, readText } from "../../core/files.ts";
import { type JsonObject, objectAt } from "../../core/json.ts";
import { folderOf, inFolder, isWithin } from "../../core/paths.ts";
import { git, splitNul } from "../../git/run.ts";
import { which } from "../../process/which.ts";
import type { Dependency } from "../packages.ts";

/**
 * The virtualenvs that Poetry and uv keep outside a project, each to be copied in as its `.venv`. Poetry finds its own
 * by the project's path, so a reality would get an empty one. uv would point the user's at the reality's source.
 */
export async function projectEnvironments(root: string, inside: readonly Dependency[]): Promise<Dependency[]> {
  const found: Dependency[] = [];
  const add = (project: string, source: string | undefined): void => {
    const path = inFolder(project, ".venv");
    const isTaken = [...inside, ...found].some((each) => each.path === path);
    if (source !== undefined && !isTaken && existsSync(join(source, "pyvenv.cfg")))
      found.push({ path, source: realpathSync(source), origin: root });
  };
  const forUv = uvEnvironmentOutside(root, process.env);
  if (forUv !== undefined) add((await projectsWith("uv.lock", root))[0] ?? "", forUv);
  if (which("poetry", "/") !== undefined && !hasActiveEnvironment()) {
    for (const project of await projectsWith("pyproject.toml", root))
      add(project, await poetryEnvironment(join(root, project)));
  }
  return found;
}

export function uvEnvironmentOutside(
  root: string,
  { UV_PROJECT_ENVIRONMENT = "" }: NodeJS.ProcessEnv,
): string | undefined {
  return isAbsolute(UV_PROJECT_ENVIRONMENT) && !isWithin(UV_PROJECT_ENVIRONMENT, root)
    ? UV_PROJECT_ENVIRONMENT
    : undefined;
}

/** Shortest path first. */
async function projectsWith(name: string, root: string): Promise<string[]> {
  const listing = await git(["ls-files", "-z", "--", `:(glob)**/${name}`], { cwd: root });
  return splitNul(listing)
    .map(folderOf)
    .sort((a, b) => a.length - b.length);
}

/** Poetry then uses that one. */
function hasActiveEnvironment(): boolean {
  const { VIRTUAL_ENV, CONDA_PREFIX, CONDA_DEFAULT_ENV } = process.env;
  return Boolean(VIRTUAL_ENV ?? CONDA_PREFIX) && CONDA_DEFAULT_ENV !== "base";
}

/** Poetry is not asked, since it would run the project's plugins, outside any sandbox. */
async function poetryEnvironment(project: string): Promise<string | undefined> {
  const folder = await poetryEnvironmentsFolder(project);
  const digest = createHash("sha256").update(project).digest("base64url").slice(0, 8);
  const names = listFolder(folder).filter((name) => name.includes(`-${digest}-py`));
  // With one for each of several Pythons, `poetry env use` has recorded which.
  const chosen = await readTable(join(folder, "envs.toml"));
  const isChosen = (name: string): boolean =>
    name.endsWith(`-py${objectAt(chosen, name.replace(/-py[^-]*$/, "")).minor}`);
  const name = names.find(isChosen) ?? (names.length === 1 ? names[0] : undefined);
  return name && join(folder, name);
}

async function poetryEnvironmentsFolder(project: string): Promise<string> {
  const { env } = process;
  const [caches, configs] =
    process.platform === "darwin"
      ? ["~/Library/Caches", "~/Library/Application Support"]
      : [env.XDG_CACHE_HOME || "~/.cache", env.XDG_CONFIG_HOME || "~/.config"];
  const expand = (path: string): string => resolve(project, path.replace(/^~(?=\/|$)/, homedir));
  const own = await readTable(join(project, "poetry.toml"));
  const user = await readTable(expand(`${env.POETRY_CONFIG_DIR || `${configs}/pypoetry`}/config.toml`));
  const cache = env.POETRY_CACHE_DIR ?? own["cache-dir"] ?? user["cache-dir"] ?? `${caches}/pypoetry`;
  const folder =
    env.POETRY_VIRTUALENVS_PATH ??
    objectAt(own, "virtualenvs").path ??
    objectAt(user, "virtualenvs").path ??
    "{cache-dir}/virtualenvs";
  return expand(String(folder).replace("{cache-dir}", () => String(cache)));
}

/** A fault in one of Poetry's files is for Poetry to report. */
async function readTable(path: string): Promise<JsonObject> {
  const text = readText(path);
  return text === undefined ? {} : import("smol-toml").then(({ parse }) => parse(text)).catch(() => ({}));
}
