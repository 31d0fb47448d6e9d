import { realpathSync } from "node:fs";
import { NAMES, namesForTool } from "../ecosystems/names.ts";
import { detachedEnvironment } from "../git/environment.ts";
import { runTool } from "../process/tool.ts";
import { which } from "../process/which.ts";

export interface ToolchainPlaces {
  /** Programs are looked up from the user's folder, where their installed dependencies always exist. */
  lookUpFrom: string;
  /** Runs one and returns its output. A trial does so in the reality, where a version manager reads that tree's pins. */
  ask(argv: string[]): Promise<string>;
}

export const VERSION_TIMEOUT_MS = 20_000;
/** Variables that keep tools from downloading anything when asked their version. */
export const OFFLINE = Object.fromEntries(NAMES.flatMap(({ offline = {} }) => Object.entries(offline)));

export function askIn(cwd: string): ToolchainPlaces["ask"] {
  return async ([program = "", ...args]) => {
    const env = { ...detachedEnvironment(), ...OFFLINE };
    const { stdout, stderr } = await runTool(program, args, { cwd, env, timeoutMs: VERSION_TIMEOUT_MS });
    return `${stdout}${stderr}`;
  };
}

export async function versionOf(name: string, program: string, { lookUpFrom, ask }: ToolchainPlaces): Promise<string> {
  const path = which(program, lookUpFrom);
  if (path === undefined) return "absent";
  if (realpathSync(path) === process.execPath) return process.versions.node;
  const answer = await ask([path, namesForTool(name)?.versionArgument ?? "--version"]);
  return /\d+\.\d+(?:\.\d+)?/.exec(answer)?.[0] ?? "unknown";
}
