import { parse } from "jsonc-parser";
import { objectAt } from "../core/json.ts";
import { inFolder, upwardFrom } from "../core/paths.ts";
import { nearestPackage, workspaces } from "../ecosystems/node/workspaces.ts";
import { pathsOf } from "../ecosystems/tree-paths.ts";
import type { ListedFiles } from "../git/reader.ts";
import { scriptCallOf } from "../runners/resolve/script-calls.ts";
import { plainArg } from "../shell/arg.ts";
import type { SimpleCommand } from "../shell/command.ts";

/** Each of these takes the shell for its scripts from a variable. Yarn 2, Bun and `node --run` do not. */
const TAKES_SHELL = /^(?:npm|pnpm|yarn|run-[sp]|npm-run-all2?|concurrently|conc|turbo|lerna)$/;
export const NAMES_SHELL = /script[-_]?shell|shell[-_]?emulator/i;
const SETTINGS_FILES = [".npmrc", ".yarnrc", "pnpm-workspace.yaml"];

export interface Script {
  folder: string;
  name: string;
  body: string;
}

/** The scripts that a call starts. None if it also starts something else, or if they would not use Dojo's shell. */
export async function scriptsStartedBy(command: SimpleCommand, start: string, files: ListedFiles): Promise<Script[]> {
  const call = TAKES_SHELL.test(command.name) ? scriptCallOf(command) : undefined;
  if (call === undefined || command.args.some(({ text }) => NAMES_SHELL.test(text))) return [];
  if (call.lines?.length && !/^(?:pnpm|yarn)$/.test(command.name)) return [];
  const [folder, ...others] = await pathsOf(call.folder ?? plainArg("."), start, files);
  if (folder === undefined || others.length > 0 || (await hasOwnShell(folder, files))) return [];
  const nearest = await nearestPackage(folder, files);
  const packages = call.workspaces ? await workspaces(folder, call.workspaces, files) : [];
  if (nearest && !call.workspaces?.length && !packages.some((each) => each.folder === nearest.folder))
    packages.push(nearest);
  const wanted = command.name === "turbo" ? await withTurboDependencies(call.scripts, folder, files) : call.scripts;
  return wanted.flatMap((pattern) =>
    packages.flatMap(({ folder, scripts }) =>
      Object.keys(scripts)
        .filter((name) => (typeof pattern === "string" ? name === pattern : pattern.test(name)))
        .flatMap((name) => [`pre${name}`, name, `post${name}`])
        .flatMap((name) => {
          const body = scripts[name];
          return typeof body === "string" ? [{ folder, name, body }] : [];
        }),
    ),
  );
}

async function hasOwnShell(start: string, files: ListedFiles): Promise<boolean> {
  for (const folder of upwardFrom(start)) {
    const names = await files.entries(folder);
    if (names.has(".yarnrc.yml")) return true;
    for (const name of SETTINGS_FILES.filter((each) => names.has(each)))
      if (NAMES_SHELL.test((await files.text(inFolder(folder, name))) ?? "")) return true;
  }
  return false;
}

/** Turbo first runs the tasks that turbo.json lists under `dependsOn`. */
async function withTurboDependencies(
  given: readonly (string | RegExp)[],
  start: string,
  files: ListedFiles,
): Promise<(string | RegExp)[]> {
  const texts = await Promise.all(upwardFrom(start).map((folder) => files.text(inFolder(folder, "turbo.json"))));
  const settings = texts.map((text) => ({ settings: parse(text ?? "{}") as unknown }));
  const tasks = settings.flatMap((each) =>
    ["tasks", "pipeline"].flatMap((key) => Object.entries(objectAt(objectAt(each, "settings"), key))),
  );
  const scriptOf = (task: unknown): string => String(task).replace(/^.*[#^]/, "");
  const names = new Set(given);
  for (const name of names) {
    for (const [, task] of tasks.filter(([key]) => scriptOf(key) === name))
      for (const needed of [objectAt({ task }, "task").dependsOn ?? []].flat()) names.add(scriptOf(needed));
  }
  return [...names].reverse();
}
