import { type JsonObject, objectAt, parseObject } from "../../core/json.ts";
import { inFolder, isWithin, upwardFrom } from "../../core/paths.ts";
import type { ListedFiles } from "../../git/reader.ts";
import { matchesGlob } from "../../shell/glob.ts";
import { matching, repositoryPath } from "../tree-paths.ts";

/** A folder with a package.json. */
export interface Package {
  folder: string;
  name: string;
  scripts: Record<string, unknown>;
  manifest: JsonObject;
}

/** It also chooses by dependency, by history or by exclusion. */
const COMPLEX_FILTER = /\.\.\.|[[{!^$]/;

export async function nearestPackage(start: string, files: ListedFiles): Promise<Package | undefined> {
  for (const folder of upwardFrom(start)) {
    const found = await packageAt(folder, files);
    if (found) return found;
  }
  return undefined;
}

/**
 * The workspaces that the filters choose, by name or by path. Where that is in doubt it gives all of them: a script
 * that is followed needlessly costs little, and one that is missed may hide a check.
 */
export async function workspaces(start: string, filters: readonly string[], files: ListedFiles): Promise<Package[]> {
  const all = await allWorkspaces(start, files);
  const chosen = filters.map((filter) => {
    const path = repositoryPath(start, filter) ?? filter;
    const isChosen = ({ name, folder }: Package): boolean =>
      [name, name.replace(/^@.*\//, "")].some((each) => matchesGlob(filter, each)) ||
      matchesGlob(path, folder) ||
      isWithin(folder, path);
    return COMPLEX_FILTER.test(filter) ? [] : all.filter(isChosen);
  });
  return chosen.length > 0 && chosen.every((each) => each.length > 0) ? [...new Set(chosen.flat())] : all;
}

/** The packages that a folder's own settings list as its workspaces. */
export async function membersOf(root: string, files: ListedFiles): Promise<Package[]> {
  return packagesMatching(await workspaceGlobs(root, files), root, files);
}

async function allWorkspaces(start: string, files: ListedFiles): Promise<Package[]> {
  // With no list, pnpm takes every package below its folder.
  return (await workspaceAround(start, files)) ?? packagesMatching(["**"], start, files);
}

/** The packages of the nearest workspace at or above a folder. */
export async function workspaceAround(start: string, files: ListedFiles): Promise<Package[] | undefined> {
  for (const root of upwardFrom(start)) {
    const globs = await workspaceGlobs(root, files);
    if (globs.length > 0)
      return [...(await packagesMatching([""], root, files)), ...(await packagesMatching(globs, root, files))];
  }
  return undefined;
}

async function workspaceGlobs(root: string, files: ListedFiles): Promise<string[]> {
  const read = (name: string): Promise<string | undefined> => files.text(inFolder(root, name));
  const [manifest, lerna, pnpm] = await Promise.all(["package.json", "lerna.json", "pnpm-workspace.yaml"].map(read));
  const { workspaces } = parseObject(manifest) ?? {};
  const lists = [workspaces, packagesIn(workspaces), packagesIn(parseObject(lerna)), packagesIn(await parseYaml(pnpm))];
  return lists.flat().filter((glob): glob is string => typeof glob === "string" && !glob.startsWith("!"));
}

function packagesIn(settings: unknown): unknown {
  return objectAt({ settings }, "settings").packages;
}

async function parseYaml(text: string | undefined): Promise<unknown> {
  if (text === undefined) return undefined;
  // The bundle gives a CommonJS package no named exports.
  const { parse } = (await import("yaml")).default;
  try {
    return parse(text, { logLevel: "error" });
  } catch {
    // The package manager reports that itself.
    return undefined;
  }
}

async function packagesMatching(globs: string[], root: string, files: ListedFiles): Promise<Package[]> {
  const patterns = globs.flatMap((glob) => repositoryPath(root, glob.replace(/\{[^}]*\}/g, "*")) ?? []);
  const folders = await Promise.all(patterns.map((pattern) => (pattern === "" ? [""] : matching(pattern, files))));
  const found = await Promise.all([...new Set(folders.flat())].map((folder) => packageAt(folder, files)));
  return found.filter((each) => each !== undefined);
}

async function packageAt(folder: string, files: ListedFiles): Promise<Package | undefined> {
  const manifest = parseObject(await files.text(inFolder(folder, "package.json")));
  return manifest && { folder, name: String(manifest.name ?? ""), scripts: objectAt(manifest, "scripts"), manifest };
}
