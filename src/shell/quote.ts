import type { Command } from "../core/result.ts";

export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The command as one would type it. */
export function commandLine(command: Command): string {
  return typeof command === "string" ? command : command.map(quote).join(" ");
}

export function commandArgv(command: Command): string[] {
  return typeof command === "string" ? ["/bin/sh", "-c", command] : command;
}
