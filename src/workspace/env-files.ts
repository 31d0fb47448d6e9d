import { accessSync, constants, statSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { listFolder, readText } from "../core/files.ts";
import { nameOf } from "../core/paths.ts";
import { HOLDS_VARIABLES, secretValues, type Variables } from "../process/secrets.ts";

export function readEnvFiles(root: string, paths: readonly string[]): Map<string, Variables> {
  const files = paths.filter((path) => HOLDS_VARIABLES.test(nameOf(path)) && isReadableFile(join(root, path)));
  return new Map(files.map((path) => [path, parseEnv(readText(join(root, path)) ?? "")]));
}

/** The secrets of the environment, of the `.env` files at the root, and of those among `paths`. */
export function secretsAt(root: string, paths: readonly string[]): string[] {
  const real = [...listFolder(root), ...paths].filter((name) => !/(?:example|sample|template)$/.test(name));
  return secretValues([process.env, ...readEnvFiles(root, real).values()]);
}

/** A sandbox may hide `.env`, and a password manager may serve it through a pipe that keeps its reader waiting. */
function isReadableFile(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
