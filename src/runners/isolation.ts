import { inFolder, upwardFrom } from "../core/paths.ts";
import type { ListedFiles } from "../git/reader.ts";
import type { Call } from "../shell/calls.ts";
import { runnersOf } from "./index.ts";
import { isLinter } from "./resolve/programs.ts";
import { scriptCallOf } from "./resolve/script-calls.ts";
import type { ResolvedCommand } from "./resolve-command.ts";

const HOUSEKEEPING = new Set(["echo", "export", "mkdir", "cp", "rm", "rimraf", "true"]);

/**
 * Whether the command keeps its units apart, so that a change to one test file cannot alter what another shows. Any
 * program that Dojo does not know may run tests of its own, and makes the answer false.
 */
export async function isolatesTestFiles({ calls }: ResolvedCommand, files: ListedFiles): Promise<boolean> {
  for (const call of calls) {
    const runners = runnersOf([call]);
    if (runners.length === 0 && !runsNoTests(call)) return false;
    for (const runner of runners)
      if (!(await runner.isolatesFiles(call, (path) => textsAbove(call.folder, path, files)))) return false;
  }
  return runnersOf(calls).length > 0;
}

/** The scripts that a package manager starts are calls of their own. */
function runsNoTests(call: Call): boolean {
  const startsScripts = !/^(?:node|bun)$/.test(call.name) && scriptCallOf({ name: call.name, args: [] }) !== undefined;
  return startsScripts || HOUSEKEEPING.has(call.name) || isLinter(call);
}

async function textsAbove(start: string, wanted: RegExp, files: ListedFiles): Promise<string[]> {
  const texts: string[] = [];
  for (const folder of upwardFrom(start)) {
    const paths = [...(await files.entries(folder)).keys()].map((name) => inFolder(folder, name));
    for (const path of paths.filter((each) => wanted.test(each))) texts.push((await files.text(path)) ?? "");
  }
  return texts;
}
