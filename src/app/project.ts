import { join } from "node:path";
import { readText } from "../core/files.ts";
import { type UsualCommand, usualCommand } from "../ecosystems/usual-command.ts";
import type { Repository } from "../git/repository.ts";

/** The usual test command, going by the files on disk. */
export function usualCommandHere({ root, folder }: Repository): Promise<UsualCommand | undefined> {
  return usualCommand(root, folder, [{ text: async (path) => readText(join(root, path)) }]);
}
