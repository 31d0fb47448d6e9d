import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { upwardFrom } from "../core/paths.ts";
import { type Arg, assignmentIn } from "../shell/arg.ts";
import type { SimpleCommand } from "../shell/command.ts";
import { Options } from "../shell/options.ts";
import { readLine } from "../shell/read.ts";
import { folderAfter } from "../shell/scope.ts";

/** These only prepare for another command. */
const PREPARING_COMMANDS = new Set([
  "",
  ..."cd pushd popd set export echo printf true false : exit test [ sleep".split(" "),
]);
const SHELLS = new Set(["sh", "bash", "dash", "zsh"]);
const SHORT_VERBS = new Map(Object.entries({ i: "install", t: "test", "run-script": "run" }));
/** The options that stand for a `cd`. */
const FOLDER_OPTIONS = new Map(
  Object.entries({ git: "-C", go: "-C", make: "-C --directory", npm: "--prefix", pnpm: "-C --dir", yarn: "--cwd" }),
);
/** Programs that run tasks by name, and the file that says what a name means. */
const TASK_FILES = new Map([
  ...["npm", "pnpm", "yarn", "bun"].map((name) => [name, "package.json"] as const),
  ["make", "Makefile"],
  ["just", "justfile"],
]);
const ABOUT_PACKAGES = ["install", "ci", "add", "remove", "uninstall", "update", "upgrade", "audit"];
const NAMES_A_PACKAGE = ["-w", "--workspace", "--filter"];
const LEAVES_OUT = ["--ignore", "--exclude", "--deselect", "--skip"];

export interface Word {
  text: string;
  /** From the root, where it names a file or folder of the repository. */
  path?: string;
  /** After a flag it may be either an operand or that flag's value. */
  role: "operand" | "value" | "either";
}

/** A command in a form that is the same for all the ways to type it. */
export interface NormalizedCommand {
  program: Word;
  words: Word[];
  /** Each flag or assignment. One such as `-rf` is its letters. */
  marks: string[][];
  /** How it is started, which the rest leaves out: `sudo`, `uv`, `python3`, `.venv/bin/pytest`. */
  via: string[];
  /** From the root. Undefined outside the repository. */
  folder: string | undefined;
  /** For a task, where it is defined. One package's `npm test` is not another's. */
  project?: string;
  /** The variables among its arguments whose values are not known. */
  unknowns: string[];
}

export function normalizeCommands(commands: readonly SimpleCommand[], root: string): NormalizedCommand[] {
  const exported: Record<string, string> = {};
  return commands.flatMap((command) => {
    for (const [name, value] of command.name === "export"
      ? command.args.flatMap((arg) => [assignmentIn(arg) ?? []])
      : [])
      if (name && value) exported[name] = value.text;
    if (command.remote || PREPARING_COMMANDS.has(command.name)) return [];
    return [normalizeCommand({ ...command, assignments: { ...exported, ...command.assignments } }, root)];
  });
}

/** For a line that is stored, and whose variables are not known. */
export function normalizeLine(line: string, root: string, folder: string): NormalizedCommand[] {
  return normalizeCommands(readLine(line, { cwd: join(root, folder), home: "/~", env: {} }).commands, root);
}

export function runsTasks({ program }: Pick<NormalizedCommand, "program">): boolean {
  return TASK_FILES.has(program.text);
}

function normalizeCommand(typed: SimpleCommand, root: string): NormalizedCommand {
  const { program, name, args, assignments, wrappers, folder } = inOwnFolder(asModule(typed));
  const inRepository = (absolute: string): string | undefined => {
    const path = relative(root, absolute);
    return `${path}/`.startsWith("../") ? undefined : path;
  };
  const wordOf = (text: string, role: Word["role"] = "operand"): Word => {
    const path = folder && text !== "" && text.length <= 1000 ? inRepository(resolve(folder, text)) : undefined;
    const plain = text.startsWith("./") ? text.slice(2) : text;
    return { text: plain, role, ...(path && existsSync(join(root, path)) && { path }) };
  };
  const { words, marks } = readArgs(args, wordOf);
  const normalized = {
    marks: [...Object.entries(assignments).map(([variable, value]) => [`${variable}=${value}`]), ...marks],
    via: [...wrappers.filter((each) => !SHELLS.has(each) && each !== "env"), typed.program],
    folder: folder && inRepository(folder),
    unknowns: args.filter(({ unknown, text }) => unknown && /^\$\{?[\w@*]+\}?$/.test(text)).map(({ text }) => text),
  };
  // `sh x.sh` is `./x.sh`.
  if (SHELLS.has(name) && words[0]) return { ...normalized, program: words[0], words: words.slice(1) };
  const isOwn = program.includes("/") && !/(?:^|\/)(?:\.bin|[^/]*env[^/]*\/bin)\//.test(program);
  const own = isOwn ? wordOf(program) : undefined;
  if (own && (own.path || program.startsWith("./"))) return { ...normalized, program: own, words };
  const isVersioned = name.startsWith("python") || name.startsWith("pip3");
  const bare: Word = { text: isVersioned ? name.replace(/[\d.]+$/, "") : name, role: "operand" };
  const taskFile = TASK_FILES.get(name);
  if (taskFile === undefined || normalized.folder === undefined) return { ...normalized, program: bare, words };

  const task = taskFile === "package.json" ? asScript(name, words) : words;
  const chosen = args.find((_, at) => NAMES_A_PACKAGE.includes(args[at - 1]?.text ?? ""))?.text;
  const project =
    ABOUT_PACKAGES.includes(task[0]?.text ?? "install") && taskFile === "package.json"
      ? undefined
      : (chosen ??
        args.find(({ text }) => NAMES_A_PACKAGE.some((flag) => text.startsWith(`${flag}=`)))?.text.split("=")[1] ??
        upwardFrom(normalized.folder).find((each) => existsSync(join(root, each, taskFile))) ??
        "");
  // The task `test` is not the folder of that name.
  return {
    ...normalized,
    program: bare,
    project,
    words: task.map((word) => (word.text.includes("/") ? word : { ...word, path: undefined })),
  };
}

function readArgs(
  args: readonly Arg[],
  wordOf: (text: string, role: Word["role"]) => Word,
): Pick<NormalizedCommand, "words" | "marks"> {
  const [words, marks]: [Word[], string[][]] = [[], []];
  let role: Word["role"] = "operand";
  for (const { text } of args) {
    const match = text.startsWith("-")
      ? (/^(-[A-Za-z])(\d+)$/.exec(text) ?? /^(--?[A-Za-z][^=]*)(?:=(.*))?$/s.exec(text))
      : null;
    const [, flag, value] = match ?? [];
    if (flag !== undefined)
      marks.push(/^-[A-Za-z]{2,4}$/.test(flag) ? [...flag.slice(1)].map((letter) => `-${letter}`) : [flag]);
    else if (text !== "--") words.push(wordOf(text, role));
    if (value !== undefined) words.push(wordOf(value, "value"));
    if (flag === undefined || value !== undefined || flag.startsWith("--no-")) role = "operand";
    else role = LEAVES_OUT.includes(flag) ? "value" : "either";
  }
  return { words, marks };
}

/** `npm t` is `npm run test`, and `yarn run lint` is `yarn lint`. But `npm run publish` is not `npm publish`. */
function asScript(name: string, words: Word[]): Word[] {
  const at = words.findIndex(({ text, role }) => role === "operand" || text === "run" || SHORT_VERBS.has(text));
  const named = words.map((word, index) =>
    index === at ? { ...word, text: SHORT_VERBS.get(word.text) ?? word.text } : word,
  );
  const script = named[at + 1];
  if (named[at]?.text !== "run" || script === undefined) return named;
  const isSameWithout =
    name === "npm" ? ["test", "start", "stop"].includes(script.text) : !ABOUT_PACKAGES.includes(script.text);
  return isSameWithout ? named.toSpliced(at, 2, { ...script, role: "operand" }) : named;
}

/** `python -m pytest` is `pytest`, started another way. */
function asModule(command: SimpleCommand): SimpleCommand {
  const [flag, module, ...args] = command.args;
  if (!command.name.startsWith("python") || flag?.text !== "-m" || module === undefined) return command;
  return { ...command, program: module.text, name: module.text, args };
}

function inOwnFolder(command: SimpleCommand): SimpleCommand {
  const names = FOLDER_OPTIONS.get(command.name) ?? "";
  // After Git's subcommand, -C means other things.
  const target = new Options(command.args, `${names} -c`, () => command.name === "git").value(names);
  if (target === undefined) return command;
  const at = command.args.findIndex(({ text }) => names.split(" ").some((name) => text.startsWith(name)));
  const args = command.args.toSpliced(at, command.args[at + 1] === target ? 2 : 1);
  return { ...command, args, folder: folderAfter(command.folder, target) };
}
