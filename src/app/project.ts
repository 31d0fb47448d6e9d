import { type UsualCommand, usualCommand } from "../ecosystems/usual-command.ts";
import { filesOnDisk } from "../git/disk-files.ts";
import type { Repository } from "../git/repository.ts";

/** The usual test command, going by the files on disk. */
export function usualCommandHere({ root, folder }: Repository): Promise<UsualCommand | undefined> {
  return usualCommand(root, folder, [filesOnDisk(root)]);
}
