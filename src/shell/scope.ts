import { resolve } from "node:path";
import { type Arg, fieldsOf, plainArg, unknownArg } from "./arg.ts";
import type { Fact, Fallback, ShellStart } from "./command.ts";
import { Options } from "./options.ts";

const MOST_PATH_CHARACTERS = 1024;
const MOST_FALLBACKS = 16;
/** Bash sets these itself, so they are never empty. */
const SET_BY_THE_SHELL = /^(?:[$?!#0_-]|RANDOM|BASH\w*|E?UID|PPID|SECONDS|HOSTNAME|OSTYPE|PWD|OLDPWD)$/;

/** What one shell knows: its folder and its variables. A variable holds every value that it may have. */
export class Scope {
  folder: string | undefined;
  readonly start: ShellStart;
  /** Its wildcards match a leading dot too. */
  hasDotglob = false;
  fallbacks: Fallback[] = [];
  facts: Fact[] = [];
  /** As after `set -e`. */
  stopsOnError = false;
  /** It has met `exit` or its kind, so what follows its branch does not run. */
  hasLeft = false;
  #previous: string | undefined;
  #pushed: (string | undefined)[] = [];
  readonly #variables = new Map<string, Arg[] | undefined>();
  readonly #parent: Scope | undefined;

  constructor(start: ShellStart, parent?: Scope) {
    this.start = start;
    this.folder = parent ? parent.folder : start.cwd;
    this.#parent = parent;
    if (parent) [this.#previous, this.#pushed, this.hasDotglob] = [parent.#previous, parent.#pushed, parent.hasDotglob];
    if (parent) [this.fallbacks, this.facts, this.stopsOnError] = [parent.fallbacks, parent.facts, parent.stopsOnError];
  }

  /** A subshell: nothing that it changes reaches this one. */
  fork(): Scope {
    return new Scope(this.start, this);
  }

  /** Takes in a fork that may or may not have run. */
  merge(branch: Scope): void {
    if (branch.folder !== this.folder) this.folder = undefined;
    if (!branch.hasLeft) this.addFallbacks(branch.fallbacks);
    this.hasDotglob ||= branch.hasDotglob;
    for (const [name, values] of branch.#variables) {
      this.set(name, [...new Set([...(this.get(name) ?? []), ...(values ?? [])])]);
    }
  }

  /** Undefined for a variable that nothing sets. */
  get(name: string): Arg[] | undefined {
    if (name === "PWD" && this.folder !== undefined) return [plainArg(this.folder)];
    if (name === "OLDPWD" && this.#previous !== undefined) return [plainArg(this.#previous)];
    if (this.#variables.has(name)) return this.#variables.get(name);
    if (this.#parent) return this.#parent.get(name);
    if (SET_BY_THE_SHELL.test(name)) return [unknownArg(`$${name}`)];
    const value = name === "HOME" ? this.start.home : this.start.env[name];
    return typeof value === "string" ? [plainArg(value)] : undefined;
  }

  set(name: string, values: Arg[] | undefined): void {
    this.#variables.set(name, values);
  }

  /** Sets `$1` and those after it. */
  setParameters(values: Arg[]): void {
    this.set("@", values);
  }

  enter(target: Arg): void {
    this.#previous = this.folder;
    this.folder = folderAfter(this.folder, target);
    this.fallbacks = this.fallbacks.flatMap(({ folder, failed }) => {
      const next = folderAfter(folder, target);
      return next === undefined || next === this.folder ? [] : [{ folder: next, failed }];
    });
  }

  addFallbacks(fallbacks: Fallback[]): void {
    if (fallbacks.length > 0) this.fallbacks = [...new Set([...fallbacks, ...this.fallbacks])].slice(0, MOST_FALLBACKS);
  }

  /** Takes out the cases in which the command at an index is a `cd` that failed. */
  takeFallbacks(at: number): Fallback[] {
    const taken = this.fallbacks.filter(({ failed }) => failed.at(-1)?.at === at);
    if (taken.length > 0) this.fallbacks = this.fallbacks.filter((each) => !taken.includes(each));
    return taken;
  }

  /** Follows a command, if it is a built-in that changes the shell. `at` is its index in the line. */
  follow(name: string, args: Arg[], input: Arg[] | undefined, at: number): void {
    if (name === "cd" || name === "pushd") {
      const [named] = new Options(args).operands;
      const turnsStack = name === "pushd" && (named === undefined || /^\+\d/.test(named.text));
      const target = turnsStack ? unknownArg("") : (named ?? plainArg(this.start.home));
      if (name === "pushd") this.#pushed = [this.folder, ...this.#pushed];
      if (target.text === "-") [this.folder, this.#previous, this.fallbacks] = [this.#previous, this.folder, []];
      else this.#tryToEnter(target, at);
    } else if (name === "popd") [this.fallbacks, this.folder, ...this.#pushed] = [[], ...this.#pushed];
    else if (/^(?:exit|return|continue|break)$/.test(name)) this.hasLeft = true;
    else if (name === "shift") this.setParameters(this.get("@")?.slice(Number(args[0]?.text ?? 1)) ?? []);
    else if (name === "set" && args[0]?.text === "--") this.setParameters(args.slice(1));
    else if (name === "set") this.stopsOnError = stopsOnErrorAfter(args) ?? this.stopsOnError;
    else if (name === "unset") for (const { text } of args) this.set(text, undefined);
    else if (name === "shopt" && args.some(({ text }) => text === "dotglob")) this.hasDotglob = args[0]?.text === "-s";
    else if (name === "printf" && args[0]?.text === "-v" && args[1])
      this.set(args[1].text, [unknownArg(`$${args[1].text}`)]);
    else if (name === "read" || name === "mapfile" || name === "readarray") {
      const names = new Options(args, "-d -i -n -N -p -t -u").operands;
      const values = names.length === 1 ? input?.flatMap(fieldsOf) : undefined;
      for (const { text } of names) this.set(text, values ?? [unknownArg(`$${text}`)]);
    }
  }

  #tryToEnter(target: Arg, at: number): void {
    const starts =
      this.folder === undefined ? this.fallbacks : [{ folder: this.folder, failed: [] }, ...this.fallbacks];
    this.enter(target);
    this.addFallbacks(
      starts
        .filter(({ failed }) => failed.length < MOST_FALLBACKS)
        .map(({ folder, failed }) => ({
          folder,
          failed: [...failed, { target: folderAfter(folder, target), at }],
        })),
    );
  }
}

/** Whether a shell's options turn `-e` on or off. Undefined if they leave it. */
export function stopsOnErrorAfter(args: Arg[]): boolean | undefined {
  const option = args.findLast(({ text }, at) => /^[-+][a-z]*e[a-z]*$/.test(text) || args[at + 1]?.text === "errexit");
  return option?.text.startsWith("-");
}

export function folderAfter(folder: string | undefined, target: Arg): string | undefined {
  if (target.unknown || target.glob || (folder === undefined && !target.text.startsWith("/"))) return undefined;
  const path = resolve(folder ?? "/", target.text);
  return path.length > MOST_PATH_CHARACTERS ? undefined : path;
}
