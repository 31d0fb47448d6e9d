import { folderOf } from "../../core/paths.ts";
import { absolutePath, pathsOf, ROOT, repositoryPath } from "../../ecosystems/tree-paths.ts";
import type { ListedFiles } from "../../git/reader.ts";
import type { SimpleCommand } from "../../shell/command.ts";
import { quote } from "../../shell/quote.ts";
import { readAsTyped, readLine } from "../../shell/read.ts";
import { callOf } from "./programs.ts";
import type { PlacedCall } from "./resolved-command.ts";

/** Where a shell line starts. */
export interface Start {
  folder: string;
  /** For the text of a shell script: its path, its arguments, and the variables that were set for it. */
  script?: { path: string; args: string[]; env: Record<string, string> };
}

const OWN_PATH = /\$(\{?)(?:0|BASH_SOURCE(?:\[0\])?)(?!\w)/g;

/** The calls of a line as they were typed, less its changes of folder. */
export function typedCalls(line: string, start: string): PlacedCall[] {
  return readAsTyped(`cd ${quote(absolutePath(start))}\n${line}`)
    .filter(({ name }) => name !== "cd")
    .map((command) => ({ ...callOf(command), folder: repositoryPath(start, command.folder ?? "") ?? start }));
}

/** The commands of a line with its variables and loops expanded, once for each repository folder that they may run in. */
export async function placedCommands(
  line: string,
  { folder: start, script }: Start,
  files: ListedFiles,
): Promise<[command: SimpleCommand, folder: string][]> {
  // The reader knows no value for $0, by which a script finds its own folder.
  const text = script ? `set -- ${script.args.map(quote).join(" ")}\n${line.replace(OWN_PATH, "$$$1OWN_PATH")}` : line;
  const env = { ...script?.env, OWN_PATH: script && absolutePath(script.path), npm_execpath: "npm" };
  const { commands } = readLine(text, { cwd: absolutePath(start), home: "/", env, rootOf: () => ROOT });
  const placed: [SimpleCommand, string][] = [];
  /** After a `cd` that cannot be followed for sure, the line may be in any folder that it could have reached. */
  const guesses = new Set([start, folderOf(script?.path ?? ""), ""]);
  for (const command of commands) {
    const folders = command.folder === undefined ? [...guesses] : [repositoryPath("", command.folder) ?? []].flat();
    if (command.name !== "cd" && command.name !== "pushd") {
      for (const folder of folders) placed.push([command, folder]);
      continue;
    }
    const targets = folders.flatMap((folder) => command.args.slice(-1).map((arg) => pathsOf(arg, folder, files)));
    for (const target of (await Promise.all(targets)).flat())
      if ((await files.entries(target)).size > 0) guesses.add(target);
  }
  return placed;
}
