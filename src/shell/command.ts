import type { Arg } from "./arg.ts";

export interface Redirect {
  /** Such as `>`, `>>` or `<`. Copies of a descriptor (`2>&1`) are left out. */
  operator: string;
  target: Arg;
}

/** What a test such as `[ -f .env ]` has shown about an absolute path. */
export interface Fact {
  path: string;
  exists: boolean;
}

export interface FailedCd {
  /** Absolute. Undefined where it cannot be told. */
  target: string | undefined;
  /** Its index among the line's commands. */
  at: number;
}

/** Where the shell is if each of some `cd` commands failed, and the line went on. */
export interface Fallback {
  folder: string;
  failed: FailedCd[];
}

/** One program that a line would run. */
export interface SimpleCommand {
  /** Possibly a path. It is "" for a bare redirection, such as `> file`. */
  program: string;
  name: string;
  args: Arg[];
  /** The variables set for this command alone, before it or by `env`. */
  assignments: Record<string, string>;
  /** Its own, and those of the groups and shells around it. */
  redirects: Redirect[];
  /** Absolute. Undefined where it cannot be told. */
  folder: string | undefined;
  /** `folder` takes each `cd` to succeed. These are the other cases. */
  fallbacks: Fallback[];
  /** What the conditions that lead to it have shown, the latest last. */
  facts: Fact[];
  /** What a heredoc, a here-string or an `echo` feeds it. */
  input: string | undefined;
  /** The programs that it is started through, outermost first: `["sudo", "bash"]`. */
  wrappers: string[];
  /** It runs on another host or in a container, so its paths are not this machine's. */
  remote: boolean;
  /** It runs in the background or in a pipeline. */
  concurrent: boolean;
  /** It is a function's call to itself. Other calls are replaced by the function's commands. */
  recursive: boolean;
}

/** Where a line starts. */
export interface ShellStart {
  cwd: string;
  home: string;
  env: Record<string, string | undefined>;
  /** Answers `$(git rev-parse --show-toplevel)`. */
  rootOf?(folder: string): string | undefined;
}

export interface Reading {
  /** In the order in which they would start. Every branch is taken. */
  commands: SimpleCommand[];
  /** The limit at which reading stopped, in words. `commands` then holds only those before it. */
  limit: string | undefined;
}
