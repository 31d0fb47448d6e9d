import type { Reading, ShellStart, SimpleCommand } from "./command.ts";
import { outermost } from "./context.ts";
import { LimitReached, MOST_CHARACTERS, TOO_DEEP, TOO_LONG } from "./limits.ts";
import { Reader } from "./reader.ts";
import { Scope } from "./scope.ts";

/**
 * The simple commands that a line would run. Nothing is run and no file is read. A line with a syntax error gives
 * what the parser could recover.
 */
export function readLine(line: string, start: ShellStart): Reading {
  return read(line, start, false);
}

/** The commands as they were typed: nothing is expanded, and only launchers such as `env` and `npx` are taken off. */
export function readAsTyped(line: string): SimpleCommand[] {
  return read(line, { cwd: "/", home: "/", env: {} }, true).commands;
}

function read(line: string, start: ShellStart, asTyped: boolean): Reading {
  if (line.length > MOST_CHARACTERS) return { commands: [], limit: TOO_LONG };
  const reader = new Reader(asTyped);
  try {
    reader.readWhole(line, outermost(new Scope(start)));
    return { commands: reader.commands, limit: undefined };
  } catch (error) {
    // A long chain of arithmetic can overflow the stack without any nesting that is counted.
    if (error instanceof RangeError) return { commands: reader.commands, limit: TOO_DEEP };
    if (error instanceof LimitReached) return { commands: reader.commands, limit: error.message };
    throw error;
  }
}
