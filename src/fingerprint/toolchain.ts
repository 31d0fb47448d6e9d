import { realpathSync } from "node:fs";
import { inFolder, upwardFrom } from "../core/paths.ts";
import { detachedEnvironment } from "../git/environment.ts";
import type { TreeFiles } from "../git/reader.ts";
import { runTool } from "../process/tool.ts";
import { which } from "../process/which.ts";
import type { Call } from "../shell/calls.ts";
import type { Facts } from "./fingerprint.ts";

/** Only these are asked their version. Any other program might do real work when given that flag. */
const TOOL = /^(?:node|npm|pnpm|yarn|bun|deno|python[\d.]*|cargo|rustc|go|make|cc|gcc|clang|java|ruby|php|perl)$/;
const IMPLIED: Record<string, string> = { npm: "node", pnpm: "node", yarn: "node", pytest: "python3", cargo: "rustc" };
const MARKERS = { "package.json": "node", "pyproject.toml": "python3", "Cargo.toml": "rustc", "go.mod": "go" };
const VERSION_TIMEOUT_MS = 20_000;

/** Files by which a tree chooses its own version of a tool. */
export const PINS_A_TOOL =
  /(?:^|\/)(?:\.nvmrc|\.(?:node|python|ruby)-version|\.tool-versions|\.?mise\.toml|rust-toolchain.*|go\.mod)$/;

export interface ToolchainPlaces {
  /** Programs are looked up from the user's folder, where a virtualenv always exists. */
  lookUpFrom: string;
  /** They are run in the reality, where a version manager reads that tree's pins. */
  runIn: string;
}

/** The versions of the tools that the command names, and of those that the project is written for. */
export async function readToolchain(
  calls: readonly Call[],
  files: TreeFiles,
  folder: string,
  places: ToolchainPlaces,
): Promise<Facts> {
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
  const facts = await Promise.all(
    [...programs].map(async ([name, program]) => [name, await versionOf(name, program, places)]),
  );
  return Object.fromEntries(facts);
}

async function versionOf(name: string, program: string, { lookUpFrom, runIn }: ToolchainPlaces): Promise<string> {
  const path = which(program, lookUpFrom);
  if (path === undefined) return "absent";
  if (realpathSync(path) === process.execPath) return process.versions.node;
  const env = { ...detachedEnvironment(), COREPACK_ENABLE_AUTO_PIN: "0", COREPACK_ENABLE_NETWORK: "0" };
  const { stdout, stderr } = await runTool(path, [name === "go" ? "version" : "--version"], {
    cwd: runIn,
    env,
    timeoutMs: VERSION_TIMEOUT_MS,
  });
  return /\d+\.\d+(?:\.\d+)?/.exec(`${stdout}${stderr}`)?.[0] ?? "unknown";
}
