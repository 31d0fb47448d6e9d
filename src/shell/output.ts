import { dirname, join } from "node:path";
import { nameOf } from "../core/paths.ts";
import { type Arg, joinArgs, plainArg, splitArg, textsOf } from "./arg.ts";
import { actionsOfFind, narrowed, searchIn } from "./find.ts";
import { Options } from "./options.ts";
import { folderAfter, type Scope } from "./scope.ts";

/** What a command prints, where that can be told without running it. */
export function outputOf(name: string, args: Arg[], input: Arg[] | undefined, scope: Scope): Arg[] | undefined {
  switch (name) {
    case "echo":
      return [echoed(args)];
    case "printf":
      return [printed(args)];
    case "cat":
      return args.every(({ text }) => text === "-") ? input : undefined;
    case "tee":
    case "sort":
    case "uniq":
      return input;
    case "grep":
    case "tr":
    case "head":
    case "tail":
      return input?.every(searchIn)
        ? input.map((found) => narrowed(found, name === "grep" ? pathsKeptByGrep(args) : []))
        : undefined;
    case "find": {
      const paths = actionsOfFind(args).flatMap(({ name, found }) => (name.startsWith("-print") ? found : []));
      return paths.length > 0 ? paths : undefined;
    }
    case "which":
      return args.slice(-1);
    case "pwd":
      return scope.get("PWD");
    case "mktemp":
      return temporaryName(args, scope);
    default: {
      const path = pathPrinted(name, args, scope);
      return path === undefined ? undefined : [plainArg(path)];
    }
  }
}

function pathPrinted(name: string, args: Arg[], { folder, start }: Scope): string | undefined {
  const [only, second] = args;
  if (name === "git" && folder !== undefined && textsOf(args).join(" ") === "rev-parse --show-toplevel") {
    return start.rootOf?.(folder);
  }
  if (!only || second || only.unknown || only.glob) return undefined;
  if (name === "realpath") return folderAfter(folder, only);
  if (name === "dirname") return dirname(only.text);
  return name === "basename" ? nameOf(only.text) : undefined;
}

function echoed(args: Arg[]): Arg {
  const start = args.findIndex(({ text }) => !/^-[neE]+$/.test(text));
  return withLineBreaks(joinArgs(start < 0 ? [] : args.slice(start), " "));
}

/** Values beyond the format's last conversion follow it, a line each. */
function printed([format = plainArg(""), ...values]: Arg[]): Arg {
  const between = splitArg(format, /%[sbdq]/);
  const filled = between.flatMap((text, index) => [
    text,
    ...values.slice(index, Math.min(index + 1, between.length - 1)),
  ]);
  return withLineBreaks(joinArgs([joinArgs(filled), ...values.slice(between.length - 1)], "\n"));
}

function withLineBreaks(arg: Arg): Arg {
  return joinArgs(splitArg(arg, /\\[n0]/), "\n");
}

/** Globs for the lines that pass, where the pattern is only plain alternatives. Otherwise none. */
function pathsKeptByGrep(args: Arg[]): string[] {
  const options = new Options(args);
  const pattern = options.operands[0]?.text ?? "";
  if (options.has("-v -i -e -f --invert-match --ignore-case") || !/^(?:[\w|()$./-]|\\[.|])+$/.test(pattern)) return [];
  return pattern.split("|").map((choice) => `*${choice.replace(/[()$\\]/g, "")}*`);
}

/** The template stands in for the name, so that a `cd` into it can be followed. */
function temporaryName(args: Arg[], scope: Scope): Arg[] {
  const options = new Options(args, "-p");
  const [template] = options.operands;
  if (template && !options.has("-t -p --tmpdir")) return [template];
  const folder = options.value("-p --tmpdir") ?? plainArg(scope.start.env.TMPDIR || "/tmp");
  return [joinArgs([folder, plainArg(join("/", template?.text ?? "tmp.XXXXXXXXXX"))])];
}
