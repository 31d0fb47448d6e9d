import { nameOf } from "../../core/paths.ts";
import { nearestPackage, type Package, workspaces } from "../../ecosystems/node/workspaces.ts";
import { pathsOf, repositoryPath } from "../../ecosystems/tree-paths.ts";
import type { ListedFiles } from "../../git/reader.ts";
import { type Arg, plainArg, textsOf } from "../../shell/arg.ts";
import type { SimpleCommand } from "../../shell/command.ts";
import { Makefile, readMakeArguments } from "./makefile.ts";
import { callOf, isLinter, isTestRunner, namesCheck, programsOf, SHELL, testFilesOf } from "./programs.ts";
import type { ResolvedCommand } from "./resolved-command.ts";
import { type ScriptCall, scriptCallOf } from "./script-calls.ts";
import { placedCommands, type Start, typedCalls } from "./shell-lines.ts";

interface Context extends Start {
  /**
   * The line is reached through a shell script or a Make rule. Those build and start the program under test too, so
   * only the runners and checks in them are recorded.
   */
  isIndirect: boolean;
  /** That script or rule is named as a check. */
  isInCheck?: boolean;
}

/** A rule such as `%: %.c` matches its own prerequisite. */
const LONGEST_PATTERN_CHAIN = 2;
/** A script can call itself with ever longer arguments. */
const MOST_LEVELS = 24;
const MOST_STEPS = 20_000;
const SHELL_SCRIPT = /^#!.*\b(?:ba|da|k|z)?sh\b/;
/** A file so named is a check whatever program takes it, as in `cc check.c`. */
const PLAIN_CHECK = /^(?:run[-_]?)?(?:checks?|verify|repro)(?:[-_].*)?\.\w+$/;

/** Follows a command through all that it starts. Each method tells whether its part leads to a test runner or a check. */
export class CommandFollower {
  readonly resolved: ResolvedCommand = { calls: [], lines: [], scripts: new Set(), programFiles: new Set() };
  readonly #visited = new Map<string, boolean>();
  #level = 0;

  constructor(private readonly files: ListedFiles) {}

  async follow(line: string, context: Context): Promise<boolean> {
    if (!context.isIndirect) {
      this.resolved.lines.push(line);
      this.resolved.calls.push(...typedCalls(line, context.folder));
    }
    return anyOf(await placedCommands(line, context, this.files), ([command, folder]) =>
      this.#command(command, {
        ...context,
        folder,
        script: undefined,
        isIndirect: context.isIndirect || command.remote,
      }),
    );
  }

  async #command(command: SimpleCommand, context: Context): Promise<boolean> {
    const { folder, isIndirect, isInCheck } = context;
    const call = callOf(command);
    const isRunner = isTestRunner(call);
    if (isRunner && isIndirect && !command.remote) this.resolved.calls.push({ ...call, folder });
    const handedOver = isInCheck && !isLinter(call) ? call.args.filter((arg) => PLAIN_CHECK.test(nameOf(arg))) : [];
    for (const file of [...testFilesOf(call), ...handedOver]) {
      const path = repositoryPath(folder, file);
      if (path && (!isIndirect || namesCheck(path))) this.resolved.programFiles.add(path);
    }
    const runsCheck = await anyOf(programsOf(command), (word) => this.#program(word, command, context));
    const scripts = scriptCallOf(command);
    const goesOn = /^g?make$/.test(command.name)
      ? await this.#make(command.args, folder)
      : scripts !== undefined && (await this.#packageScripts(scripts, context));
    return isRunner || handedOver.length > 0 || runsCheck || goesOn;
  }

  async #program(word: Arg, command: SimpleCommand, { folder, isIndirect }: Context): Promise<boolean> {
    const isCertain = !isIndirect && !word.unknown && !word.glob;
    return anyOf(await pathsOf(word, folder, this.files), async (path) => {
      const text = await this.files.text(path);
      const isCheck = text !== undefined && namesCheck(path);
      if (path !== "" && (isCertain || isCheck)) this.resolved.programFiles.add(path);
      const isShell = SHELL.test(command.name) || /\.(?:ba)?sh$/.test(path) || SHELL_SCRIPT.test(text ?? "");
      if (text === undefined || !isShell) return isCheck;
      const args = textsOf(command.args.slice(command.args.indexOf(word) + 1));
      const script = { path, args, env: command.assignments };
      const context = { folder, script, isIndirect: true, isInCheck: isCheck };
      return (await this.#step(path, context, () => this.follow(text, context))) || isCheck;
    });
  }

  async #packageScripts(call: ScriptCall, context: Context): Promise<boolean> {
    return anyOf(await pathsOf(call.folder ?? plainArg("."), context.folder, this.files), async (folder) => {
      const nearest = await nearestPackage(folder, this.files);
      const packages = call.workspaces ? await workspaces(folder, call.workspaces, this.files) : [];
      // An option that seems to mean all workspaces may be the script's own, as in `yarn test -r ./setup.js`.
      if (nearest && !call.workspaces?.length) packages.push(nearest);
      const folders = call.workspaces ? packages.map((each) => each.folder) : [folder];
      const starts = folders.flatMap((each) => (call.lines ?? []).map((line) => ({ line, folder: each })));
      const byLine = await anyOf(starts, ({ line, folder }) =>
        this.#once([line, folder, context.isIndirect], () => this.follow(line, { ...context, folder })),
      );
      return (await anyOf(packages, (owner) => this.#scriptsOf(owner, call.scripts, context.isIndirect))) || byLine;
    });
  }

  #scriptsOf({ folder, scripts }: Package, wanted: ScriptCall["scripts"], isIndirect: boolean): Promise<boolean> {
    const names = wanted
      .flatMap((each) => (typeof each === "string" ? each : Object.keys(scripts).filter((name) => each.test(name))))
      .flatMap((name) => [`pre${name}`, name, `post${name}`]);
    return anyOf(names, async (name) => {
      if (!isIndirect) this.resolved.scripts.add(name);
      const body = scripts[name];
      const context = { folder, isIndirect };
      return typeof body === "string" && this.#step(name, context, () => this.follow(body, context));
    });
  }

  async #make(args: Arg[], start: string): Promise<boolean> {
    const given = readMakeArguments(args);
    return anyOf(await pathsOf(given.folder ?? plainArg("."), start, this.files), async (folder) => {
      const makefile = await Makefile.read(folder, given, this.files);
      const make = (target: string, patternsLeft = LONGEST_PATTERN_CHAIN): Promise<boolean> =>
        this.#step(target, { folder, names: given.names, variables: given.variables }, async () => {
          const { prerequisites, lines, isByPattern } = makefile.ruleFor(target, patternsLeft > 0);
          const context = { folder, isIndirect: true, isInCheck: namesCheck(target) };
          const needsCheck = await anyOf(prerequisites, (each) =>
            make(each, isByPattern ? patternsLeft - 1 : undefined),
          );
          return (await anyOf(lines, (line) => this.follow(line, context))) || needsCheck;
        });
      return anyOf(given.goals.length > 0 ? given.goals : makefile.defaultGoals, make);
    });
  }

  /** Follows a script or a target once in each place, and records it if it leads to a check. */
  async #step(name: string, place: object, work: () => Promise<boolean>): Promise<boolean> {
    const leadsToCheck = await this.#once([name, place], work);
    if (leadsToCheck) this.resolved.scripts.add(name);
    return leadsToCheck;
  }

  async #once(identity: unknown[], work: () => Promise<boolean>): Promise<boolean> {
    const key = JSON.stringify(identity);
    if (!this.#visited.has(key) && this.#level < MOST_LEVELS && this.#visited.size < MOST_STEPS) {
      this.#visited.set(key, false);
      this.#level++;
      this.#visited.set(key, await work());
      this.#level--;
    }
    return this.#visited.get(key) ?? false;
  }
}

/** Unlike `some`, it visits every item, and in order. */
async function anyOf<Item>(items: readonly Item[], test: (item: Item) => Promise<boolean>): Promise<boolean> {
  let found = false;
  for (const item of items) found = (await test(item)) || found;
  return found;
}
