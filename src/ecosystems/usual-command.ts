import { join } from "node:path";
import { inFolder, upwardFrom } from "../core/paths.ts";
import type { ListedFiles } from "../git/reader.ts";
import { ECOSYSTEMS } from "./index.ts";
import { makeCommand } from "./others.ts";

export interface UsualCommand {
  command: string;
  folder: string;
}

/**
 * The test command of the nearest project at or above `start`. The trees are asked in order, so with the baseline
 * first a patch cannot swap the command by adding another project's marker.
 */
export async function usualCommand(
  root: string,
  start: string,
  trees: readonly ListedFiles[],
): Promise<UsualCommand | undefined> {
  const detectors = [...ECOSYSTEMS.map((ecosystem) => ecosystem.usualCommand), makeCommand];
  for (const files of trees) {
    for (const folder of upwardFrom(start)) {
      // A runner's settings among the tests do not make their folder a project.
      if (/(?:^|\/)tests?(?:\/|$)/.test(folder)) continue;
      const read = (name: string) => files.text(inFolder(folder, name));
      const project = { read, folder, files, path: join(root, folder) };
      for (const detect of detectors) {
        const command = await detect(project);
        if (command !== undefined) return { command, folder };
      }
    }
  }
  const [command] = ECOSYSTEMS.flatMap(({ guessCommand }) => guessCommand?.(root) ?? []);
  return command === undefined ? undefined : { command, folder: "" };
}
