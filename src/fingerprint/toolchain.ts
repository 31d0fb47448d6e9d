import { realpathSync } from "node:fs";
import { inFolder, upwardFrom } from "../core/paths.ts";
import { detachedEnvironment } from "../git/environment.ts";
import type { TreeFiles } from "../git/reader.ts";
import { runTool } from "../process/tool.ts";
import { which } from "../process/which.ts";
import type { Call } from "../shell/calls.ts";
import type { Facts } from "./fingerprint.ts";
import { TOOL } from "./versions.ts";

const IMPLIED: Record<string, string> = { npm: "node", pnpm: "node", yarn: "node", pytest: "python3", cargo: "rustc" };
const MARKERS = { "package.json": "node", "pyproject.toml": "python3", "Cargo.toml": "rustc", "go.mod": "go" };

/** Files by which a tree chooses its own version of a tool. */
export const PINS_A_TOOL =
  /(?:^|\/)(?:\.nvmrc|\.(?:node|python|ruby)-version|\.tool-versions|\.?mise\.toml|rust-toolchain.*|go\.mod)$/;

export interface ToolchainPlaces {
  /** Programs are looked up from the user's folder, where a virtualenv always exists. */
  lookUpFrom: string;
  /** Runs one and returns its output. A trial does so in the reality, where a version manager reads that tree's pins. */
  ask(argv: string[]): Promise<string>;
}

export const VERSION_TIMEOUT_MS = 20_000;
export const OFFLINE = { COREPACK_ENABLE_AUTO_PIN: "0", COREPACK_ENABLE_NETWORK: "0" };

export function askIn(cwd: string): ToolchainPlaces["ask"] {
  return async ([program = "", ...args]) => {
    const env = { ...detachedEnvironment(), ...OFFLINE };
    const { stdout, stderr } = await runTool(program, args, { cwd, env, timeoutMs: VERSION_TIMEOUT_MS });
    return `${stdout}${stderr}`;
  };
}

export async function readToolchain(
  calls: readonly Call[],
  files: TreeFiles,
  folder: string,
  places: ToolchainPlaces,
): Promise<Facts> {
  const programs = [...(await toolsFor(calls, files, folder))];
  return Object.fromEntries(
    await Promise.all(programs.map(async ([name, program]) => [name, await versionOf(name, program, places)])),
  );
}

/** The tools that the command names, and those that the project is written for, each with its program. */
export async function toolsFor(calls: readonly Call[], files: TreeFiles, folder: string): Promise<Map<string, string>> {
  const programs = new Map<string, string>();
  for (const [marker, tool] of Object.entries(MARKERS)) {
    const ids = await Promise.all(upwardFrom(folder).map((above) => files.id(inFolder(above, marker))));
    if (ids.some(Boolean)) programs.set(tool, tool);
  }
  for (const { name, program } of calls) {
    const implied = IMPLIED[name];
    if (implied) programs.set(implied, name === "pytest" ? program.replace(/pytest$/, implied) : implied);
    if (TOOL.test(name)) programs.set(name, program);
  }
  return programs;
}

export async function versionOf(name: string, program: string, { lookUpFrom, ask }: ToolchainPlaces): Promise<string> {
  const path = which(program, lookUpFrom);
  if (path === undefined) return "absent";
  if (realpathSync(path) === process.execPath) return process.versions.node;
  return /\d+\.\d+(?:\.\d+)?/.exec(await ask([path, name === "go" ? "version" : "--version"]))?.[0] ?? "unknown";
}
