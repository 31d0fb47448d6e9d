import { type Arg, assignmentIn, fieldsOf, joinArgs, plainArg, splitArg, textsOf, unknownArg } from "./arg.ts";
import { actionsOfFind, type FindAction } from "./find.ts";
import { Options } from "./options.ts";
import { fromPowerShell } from "./powershell/translate.ts";
import { stopsOnErrorAfter } from "./scope.ts";
import { type Wrapper, wrapperAt } from "./wrappers.ts";

const XARGS_VALUED =
  "-I -J -R -S -n -P -L -d -E -s -a --max-args --max-procs --max-chars --delimiter --arg-file --process-slot-var";

/** What a program runs in its turn. */
export interface Inner extends Pick<Wrapper, "remote" | "builtIn" | "launcher"> {
  /** Made one at a time, so that a limit can stop a long list. */
  commands?: Iterable<Arg[]>;
  script?: Arg;
  /** The script's `$1` and those after it. */
  parameters?: Arg[];
  assignments?: [string, Arg][];
  folder?: Arg;
  /** The script stops at a command that fails. */
  stopsOnError?: boolean;
  /** The program takes the input for itself. */
  usesInput?: boolean;
  /** The program does work of its own too, so it stays in the list. */
  listed?: boolean;
}

/** Undefined for a program that runs no other, as far as can be seen. */
export function innerOf(name: string, args: Arg[], input: Arg[] | undefined): Inner | undefined {
  if (/^(?:ba|da|z|k|a)?sh$/.test(name)) return innerOfShell(args, input);
  if (/^(?:pwsh|powershell)(?:\.exe)?$/.test(name)) return innerOfPowerShell(args);
  if (name === "xargs") return innerOfXargs(args, input);
  if (name === "find") return { commands: commandsOf(actionsOfFind(args)), listed: true };
  if (name === "trap") return { script: args[args[0]?.text === "--" ? 1 : 0], listed: true };
  const match = wrapperAt([name, ...textsOf(args.slice(0, 2))]);
  return match && innerOfWrapper(match.wrapper, args.slice(match.length - 1), input);
}

function innerOfShell(args: Arg[], input: Arg[] | undefined): Inner | undefined {
  // An option that is turned off starts with a plus.
  const startsScript = (arg: Arg): boolean =>
    !/^(?:-$|\+)/.test(arg.text) && !/^\+\w*o$/i.test(args[args.indexOf(arg) - 1]?.text ?? "");
  const options = new Options(args, "-o -O --rcfile --init-file", startsScript);
  const { rest } = options;
  if (options.has("-n")) return undefined;
  const stopsOnError = stopsOnErrorAfter(args.slice(0, args.length - rest.length)) ?? false;
  if (options.has("-c")) return { script: rest[0], parameters: rest.slice(2), launcher: true, stopsOnError };
  if (!input || (rest.length > 0 && !options.has("-s"))) return undefined;
  return { script: joinArgs(input, "\n"), parameters: rest, usesInput: true, stopsOnError };
}

function innerOfPowerShell(args: Arg[]): Inner | undefined {
  const at = args.findIndex(({ text }) => /^-c(?:ommand)?$/i.test(text));
  return at < 0 ? undefined : { script: plainArg(fromPowerShell(textsOf(args.slice(at + 1)).join(" "))) };
}

function innerOfXargs(args: Arg[], input: Arg[] | undefined): Inner {
  const options = new Options(args, XARGS_VALUED, () => true);
  const items = (options.has("-a --arg-file") ? undefined : input?.flatMap(fieldsOf)) ?? [unknownArg("{}")];
  const attached = textsOf(args.slice(0, args.length - options.rest.length)).find((text) => /^-i./.test(text));
  const marker =
    options.value("-I -J --replace")?.text || attached?.slice(2) || (options.has("-i --replace") ? "{}" : undefined);
  const command = options.rest.length > 0 ? options.rest : [plainArg("echo")];
  const commands = marker ? filledIn(command, marker, items) : [[...command, ...items]];
  return { commands, usesInput: true };
}

function* commandsOf(actions: FindAction[]): Generator<Arg[]> {
  for (const { command, found } of actions) {
    if (command.length > 0) yield* filledIn(command, "{}", found);
  }
}

function* filledIn(command: Arg[], marker: string, items: Arg[]): Generator<Arg[]> {
  const templates = command.map((arg) => splitArg(arg, marker));
  for (const item of items) {
    yield templates.map((parts) => joinArgs(parts.flatMap((part, at) => (at > 0 ? [item, part] : [part]))));
  }
}

function innerOfWrapper(wrapper: Wrapper, args: Arg[], input: Arg[] | undefined): Inner | undefined {
  const { valued = "", folder = "", script = "", inert = "", operands = 0, remote, builtIn, launcher } = wrapper;
  // A number is taken for the value of an option that the table does not list.
  const startsCommand = (arg: Arg, index: number): boolean =>
    index >= operands && (wrapper.joins || !/^(?:-$|[\w.-]+=|[\d.]+[smh]?$)/.test(arg.text));
  const options = new Options(args, `${valued} ${folder} ${script}`, startsCommand);
  if (options.has(inert)) return undefined;
  const assignments = options.operands.map(assignmentIn).filter((each) => each !== undefined);
  const moved = options.value(folder) ?? (options.has(wrapper.login ?? "") ? unknownArg("~") : undefined);
  const inner = { remote, builtIn, launcher, assignments, folder: moved };
  const line = options.value(script);
  if (line) return { ...inner, script: joinArgs([line, ...options.rest], " ") };
  if (options.rest.length > 0) {
    return wrapper.joins ? { ...inner, script: joinArgs(options.rest, " ") } : { ...inner, commands: [options.rest] };
  }
  // With no command, ssh and `sudo -s` start a shell, which reads the input.
  if (input && (remote || options.has("-s -i --shell --login")))
    return { ...inner, script: joinArgs(input, "\n"), usesInput: true };
  return { ...inner, listed: true };
}
