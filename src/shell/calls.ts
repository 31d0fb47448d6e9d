import { textsOf } from "./arg.ts";
import { readAsTyped } from "./read.ts";

/** One program that a shell line runs, with wrappers such as `env` and `npx` taken off. */
export interface Call {
  /** As typed, so possibly a path. */
  program: string;
  name: string;
  args: string[];
}

export function callsIn(line: string): Call[] {
  return readAsTyped(line).map(({ program, name, args }) => ({ program, name, args: textsOf(args) }));
}
