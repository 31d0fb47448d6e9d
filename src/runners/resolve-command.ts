import type { Command } from "../core/result.ts";
import type { ListedFiles } from "../git/reader.ts";
import { commandLine } from "../shell/quote.ts";
import { CommandFollower } from "./resolve/command-follower.ts";
import type { ResolvedCommand } from "./resolve/resolved-command.ts";

export type { ResolvedCommand };

/** What a command would run in a tree. Nothing is run to find out. */
export async function resolveCommand(command: Command, folder: string, files: ListedFiles): Promise<ResolvedCommand> {
  const follower = new CommandFollower(files);
  await follower.follow(commandLine(command), { folder, isIndirect: false });
  return follower.resolved;
}
