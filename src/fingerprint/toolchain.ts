import { inFolder, nameOf, upwardFrom } from "../core/paths.ts";
import { ECOSYSTEMS } from "../ecosystems/index.ts";
import { allNames, namesForTool, SHARED_PINS } from "../ecosystems/names.ts";
import type { TreeFiles } from "../git/reader.ts";
import type { Call } from "../shell/calls.ts";
import type { Facts } from "./fingerprint.ts";
import { type ToolchainPlaces, versionOf } from "./versions.ts";

const PINS = new Set([...allNames("pins"), ...SHARED_PINS]);

/** Whether a file chooses its tree's own version of a tool. */
export function pinsTool(path: string): boolean {
  return PINS.has(nameOf(path));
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
  const toolchains = ECOSYSTEMS.map(({ toolchain }) => toolchain);
  const programs = new Map<string, string>();
  for (const { marker, tool } of toolchains) {
    const ids = await Promise.all(upwardFrom(folder).map((above) => files.id(inFolder(above, marker))));
    if (ids.some(Boolean)) programs.set(tool, tool);
  }
  for (const call of calls) {
    for (const { tool, programBehind } of toolchains) {
      const program = programBehind?.(call);
      if (program !== undefined) programs.set(tool, program);
    }
    if (namesForTool(call.name)) programs.set(call.name, call.program);
  }
  return programs;
}
