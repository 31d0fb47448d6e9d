import type { Arg } from "./arg.ts";
import type { SimpleCommand } from "./command.ts";
import { LimitReached, MOST_NESTING, TOO_DEEP } from "./limits.ts";
import type { Scope } from "./scope.ts";

/** What a command inherits from all that encloses it. */
export interface Context
  extends Pick<SimpleCommand, "assignments" | "redirects" | "wrappers" | "remote" | "concurrent"> {
  scope: Scope;
  input: Arg[] | undefined;
  /** The functions that are being called. */
  calling: string[];
  inLoop: boolean;
  depth: number;
}

export function outermost(scope: Scope): Context {
  return {
    scope,
    assignments: {},
    redirects: [],
    wrappers: [],
    remote: false,
    concurrent: false,
    input: undefined,
    calling: [],
    inLoop: false,
    depth: 0,
  };
}

export function deeper(context: Context, changes: Partial<Context> = {}): Context {
  if (context.depth >= MOST_NESTING) throw new LimitReached(TOO_DEEP);
  return { ...context, ...changes, depth: context.depth + 1 };
}

export function subshell(context: Context, changes: Partial<Context> = {}): Context {
  return deeper(context, { scope: context.scope.fork(), ...changes });
}
