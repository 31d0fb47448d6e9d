import { accessSync, constants } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { listFolder } from "../../core/files.ts";
import { existing, mentionsIn } from "../../core/mentions.ts";
import { isWithin } from "../../core/paths.ts";
import type { CopyTime } from "../ecosystem.ts";
import { isEnvironment } from "./environment.ts";

/** Some images mark one of these as a conda environment. */
const SYSTEM_PREFIXES = new Set(["/", "/usr", "/usr/local", "/opt", "/opt/local", "/opt/homebrew"]);
/** These name conda's own installation, whichever environment is in use. */
const NAMES_CONDA = /^_*(?:CONDA|MAMBA)_(?!PREFIX$)/;
/** Python with pip and pytest comes to about 35. */
const MANY_PACKAGES = 50;

/** The virtualenvs and conda environments outside the checkout that the user's variables or some command lines lead to. */
export function findEnvironments(root: string, cache: string, lines: readonly string[]): Map<string, CopyTime> {
  const inVariables = Object.entries(process.env)
    .flatMap(([name, value = ""]) => (NAMES_CONDA.test(name) ? [] : value.split(delimiter)))
    .flatMap((path) => (isAbsolute(path) ? (existing(path.replace(/\/bin(?:\/[^/]*)?$/, "")) ?? []) : []));
  const inLines = lines.flatMap((line) =>
    mentionsIn(line).flatMap(({ spelled, real }) => (line.includes(`${spelled}/envs/`) ? [] : [real])),
  );
  const found = [...new Set([...inVariables, ...inLines])].filter((path) => needsProtection(path, root, cache)).sort();
  // Many people have conda's base on PATH in every project, and most of those projects never install into it.
  const { CONDA_PREFIX = "", CONDA_DEFAULT_ENV } = process.env;
  const chosen = [...inLines, CONDA_PREFIX && CONDA_DEFAULT_ENV !== "base" ? existing(CONDA_PREFIX) : undefined];
  return new Map(found.map((path) => [path, isLargeConda(path) && !chosen.includes(path) ? "on-demand" : "always"]));
}

export function needsProtection(path: string, root: string, cache: string): boolean {
  if (!isEnvironment(path) || isWithin(path, root) || isWithin(path, cache)) return false;
  const holdsEverything = [homedir(), tmpdir(), cache].some((folder) => isWithin(existing(folder) ?? folder, path));
  return !SYSTEM_PREFIXES.has(path) && !holdsEverything && isWritable(path);
}

function isLargeConda(path: string): boolean {
  return listFolder(join(path, "conda-meta")).length > MANY_PACKAGES;
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
