import { escapeRegExp } from "../../core/words.ts";
import { type Arg, plainArg, textsOf } from "../../shell/arg.ts";
import type { SimpleCommand } from "../../shell/command.ts";
import { Options } from "../../shell/options.ts";
import { quote } from "../../shell/quote.ts";
import { isKnownProgram } from "./programs.ts";

/** What a package manager or a task runner is asked to run, and in which packages. */
export interface ScriptCall {
  /** Names of package scripts, or patterns for them. */
  scripts: (string | RegExp)[];
  /** Shell lines that it runs in each package. */
  lines?: string[];
  /** The folder that it starts from, if not the current one. */
  folder?: Arg;
  /** Filters that choose workspaces. An empty list means all, and none means the nearest package alone. */
  workspaces?: string[];
}

const FOLDER = "-C --prefix --dir --cwd";
const FILTER = "-F --filter --filter-prod --scope --workspace";
const OTHER_VALUED =
  "--loglevel --reporter --workspace-concurrency --concurrency --include --exclude --ignore --from -j --jobs --script-shell";
const RUN_VERB = /^(?:run|run-script|rum|urn)$/;
const TEST_VERB = /^(?:t|tst|it|install-test|cit|install-ci-test)$/;

const READERS: [program: RegExp, read: (args: Arg[], name: string) => ScriptCall][] = [
  [/^(?:npm|pnpm|yarn|bun)$/, readPackageManager],
  [/^(?:run-[sp]|npm-run-all2?)$/, readRunAll],
  [/^(?:concurrently|conc)$/, readConcurrently],
  [/^(?:turbo|lerna|nx)$/, readTaskRunner],
  [/^node$/, (args) => ({ scripts: textsOf(new Options(args, "--run", () => true).values("--run")) })],
];

/** Undefined for a program that runs no package scripts. */
export function scriptCallOf({ name, args }: Pick<SimpleCommand, "name" | "args">): ScriptCall | undefined {
  return READERS.find(([program]) => program.test(name))?.[1](args, name);
}

function readPackageManager(typed: Arg[], name: string): ScriptCall {
  const args = typed.map((arg) => (arg.text === "-ws" || arg.text === "--ws" ? plainArg("--workspaces") : arg));
  // To pnpm, -w means the workspace's root, and takes no value.
  const filter = name === "npm" ? `${FILTER} -w` : FILTER;
  const options = new Options(args, `${FOLDER} ${filter} ${OTHER_VALUED}`);
  const words = [...options.operands];
  const take = (word: RegExp): boolean => word.test(words[0]?.text ?? "") && words.shift() !== undefined;

  const filters = textsOf(options.values(filter));
  if (name === "yarn" && take(/^workspace$/)) filters.push(words.shift()?.text ?? "");
  const isForAll = take(/^(?:workspaces|recursive|multi)$/) || options.has("-r --recursive --workspaces");
  take(/^foreach$/);
  const leavesPackage = isForAll || filters.length > 0 || options.has("-w --workspace-root -T --top-level");
  const where = { folder: options.value(FOLDER), workspaces: leavesPackage ? filters : undefined };

  const isExec = take(/^(?:exec|x)$/);
  const isRun = take(RUN_VERB);
  const [first] = words;
  if (first === undefined) return { scripts: [] };
  const [program = "", ...rest] = textsOf(args.slice(args.indexOf(first)));
  // Where there is no script of that name, all but npm run the program of that name.
  const isProgram = isExec || (name !== "npm" && isKnownProgram({ program, name: program, args: rest }));
  const lines = isProgram ? [[program, ...rest].map(quote).join(" ")] : [];
  if (isExec) return { ...where, scripts: [], lines };
  return { ...where, scripts: [!isRun && TEST_VERB.test(program) ? "test" : scriptPattern(program)], lines };
}

function readRunAll(args: Arg[]): ScriptCall {
  const tasks = textsOf(new Options(args, "--max-parallel --npm-path").operands);
  return { scripts: tasks.map((task) => scriptPattern(task.split(" ")[0] ?? "")) };
}

function readConcurrently(args: Arg[]): ScriptCall {
  const valued = "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes";
  const commands = textsOf(new Options(args, valued).operands);
  const shortForm = /^(?:npm|pnpm|yarn|bun|node):([^\s(]+)/;
  return {
    scripts: commands.flatMap((command) => shortForm.exec(command)?.[1] ?? []).map(scriptPattern),
    lines: commands.filter((command) => !shortForm.test(command)),
  };
}

/** These run a script of the given name in each workspace. Their verbs count as names too, which no script has. */
function readTaskRunner(args: Arg[]): ScriptCall {
  const options = new Options(args, `${FOLDER} ${FILTER} ${OTHER_VALUED} -t --target --targets`);
  const tasks = textsOf([...options.operands, ...options.values("-t --target --targets")]);
  return {
    scripts: tasks.flatMap((task) => task.replace(/^.*#/, "").split(",")),
    lines: tasks[0] === "exec" ? [tasks.slice(1).map(quote).join(" ")] : [],
    folder: options.value(FOLDER),
    workspaces: textsOf(options.values(FILTER)),
  };
}

/** A name, a glob such as `test:*`, or pnpm's `/^test:/`. A regular expression is read only for its plain start. */
function scriptPattern(text: string): string | RegExp {
  const expression = /^\/\^?([\w:-]*)(.*)\/$/.exec(text);
  if (expression) return new RegExp(/^[*?{]|\|/.test(expression[2] ?? "") ? "" : (expression[1] ?? ""));
  if (!/[*{$]/.test(text)) return text;
  return new RegExp(`^${escapeRegExp(text.replace(/[*{$].*/, ""))}`);
}
