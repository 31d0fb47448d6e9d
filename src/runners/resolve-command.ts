import { posix } from "node:path";
import { objectAt, parseObject } from "../core/json.ts";
import { inFolder, upwardFrom } from "../core/paths.ts";
import type { Command } from "../core/result.ts";
import type { TreeFiles } from "../git/reader.ts";
import { type Call, callsIn } from "../shell/calls.ts";
import { commandLine } from "../shell/quote.ts";

/** What a command runs, seen through package scripts. */
export interface ResolvedCommand {
  calls: Call[];
  /** The package scripts that it goes through. */
  scripts: Set<string>;
  /** The command and those scripts, as written. */
  lines: string[];
  /** Repository paths that it runs as programs or hands to an interpreter. */
  programFiles: Set<string>;
}

export const SCRIPT_RUNNERS = new Set(["npm", "pnpm", "yarn", "bun"]);
const INTERPRETER = /^(?:node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|lua|sh|bash|dash|zsh|\.|source)$/;
const TEST_RUNNER = /^(?:pytest|jest|vitest|mocha|tape|tap|ava|rspec|bats|prove)$/;

export async function resolveCommand(command: Command, folder: string, files: TreeFiles): Promise<ResolvedCommand> {
  const resolved: ResolvedCommand = { calls: [], lines: [], scripts: new Set(), programFiles: new Set() };
  await follow(commandLine(command), folder, files, resolved);
  return resolved;
}

async function follow(line: string, start: string, files: TreeFiles, resolved: ResolvedCommand): Promise<void> {
  resolved.lines.push(line);
  let folder = start;
  for (const call of callsIn(line)) {
    if (call.name === "cd") {
      folder = resolveIn(folder, call.args[0] ?? "");
      continue;
    }
    resolved.calls.push(call);
    for (const path of filesRunBy(call)) resolved.programFiles.add(resolveIn(folder, path));
    const script = scriptRunBy(call);
    if (script === undefined || resolved.scripts.has(script)) continue;
    const owner = await nearestScripts(folder, files);
    for (const name of [`pre${script}`, script, `post${script}`]) {
      const body = owner?.scripts[name];
      resolved.scripts.add(name);
      if (owner && typeof body === "string") await follow(body, owner.folder, files, resolved);
    }
  }
}

function scriptRunBy({ name, args }: Call): string | undefined {
  if (!SCRIPT_RUNNERS.has(name)) return undefined;
  const [verb, operand] = args.filter((arg) => !arg.startsWith("-"));
  if (verb === "run" || verb === "run-script") return operand;
  return verb === "t" ? "test" : verb;
}

function filesRunBy({ program, name, args }: Call): string[] {
  const operands = args.filter((arg) => !arg.startsWith("-")).map((arg) => arg.replace(/::.*/, ""));
  if (TEST_RUNNER.test(name) || args.includes("--test") || args.includes("pytest")) return operands;
  if (INTERPRETER.test(name)) return operands.slice(0, 1);
  return program.includes("/") ? [program] : [];
}

async function nearestScripts(
  start: string,
  files: TreeFiles,
): Promise<{ folder: string; scripts: Record<string, unknown> } | undefined> {
  for (const folder of upwardFrom(start)) {
    const manifest = parseObject(await files.text(inFolder(folder, "package.json")));
    if (manifest) return { folder, scripts: objectAt(manifest, "scripts") };
  }
  return undefined;
}

/** A path that leaves the repository counts as its root, which is no file. */
function resolveIn(folder: string, path: string): string {
  const resolved = posix.join(folder, path).replace(/\/$/, "");
  return path.startsWith("/") || /^\.\.?(?:\/|$)/.test(resolved) ? "" : resolved;
}
