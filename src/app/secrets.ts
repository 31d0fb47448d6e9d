import { join } from "node:path";
import { parseEnv } from "node:util";
import { listFolder, readText } from "../core/files.ts";
import { nameOf } from "../core/paths.ts";
import type { Command } from "../core/result.ts";
import { type Redact, redactor } from "../process/redact.ts";
import { secretValues, type Variables } from "../process/secrets.ts";

const HOLDS_VARIABLES = /^\.env|^\.npmrc$/;

export function readEnvFiles(root: string, paths: readonly string[]): Map<string, Variables> {
  const files = paths.filter((path) => HOLDS_VARIABLES.test(nameOf(path)));
  return new Map(files.map((path) => [path, parseEnv(readText(join(root, path)) ?? "")]));
}

/** Knows the secrets of the environment, of the `.env` files at the root, and of those among `carried`. */
export function redactorFor(root: string, carried: readonly string[] = []): Redact {
  const real = listFolder(root).filter((name) => !/(?:example|sample|template)$/.test(name));
  return redactor(secretValues([process.env, ...readEnvFiles(root, [...real, ...carried]).values()]));
}

export async function redactCommand(redact: Redact, command: Command): Promise<Command> {
  return typeof command === "string" ? redact(command) : Promise.all(command.map(redact));
}
