import type { Arg } from "../shell/arg.ts";
import type { SimpleCommand } from "../shell/command.ts";
import { Options } from "../shell/options.ts";
import { folderAfter } from "../shell/scope.ts";

export interface GitCall {
  verb: string;
  options: Options;
  /** After `-C`. Undefined where it cannot be told. */
  folder: string | undefined;
}

/** The options that take a value, for the verbs that the rules read. */
const VALUED = new Map([
  ["push", "-o --push-option --repo"],
  ["checkout", "-b -B --orphan"],
  ["switch", "-c -C"],
  ["restore", "-s --source"],
  ["clean", "-e --exclude"],
  ["stash", "-m --message"],
  ["commit", "-m --message -F --file"],
]);

export function gitCallOf({ name, args, folder }: SimpleCommand): GitCall | undefined {
  if (name !== "git") return undefined;
  const global = new Options(args, "-C -c --git-dir --work-tree --namespace", () => true);
  const [verb, ...rest] = global.rest;
  if (!verb) return undefined;
  const options = new Options(rest, VALUED.get(verb.text));
  if (options.has("-h --help --dry-run")) return undefined;
  const moves: Arg[] = global.values("-C --work-tree");
  return { verb: verb.text, options, folder: moves.reduce(folderAfter, folder) };
}
