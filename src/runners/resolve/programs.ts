import { nameOf } from "../../core/paths.ts";
import { namesACheck } from "../../ecosystems/test-names.ts";
import { type Arg, joinArgs, plainArg, textsOf, unknownArg } from "../../shell/arg.ts";
import type { Call } from "../../shell/calls.ts";
import type { SimpleCommand } from "../../shell/command.ts";
import { Options } from "../../shell/options.ts";
import { RUNNERS } from "../index.ts";
import { operandsOf } from "../runner.ts";

export const PACKAGE_MANAGERS = new Set(["npm", "pnpm", "yarn", "bun"]);
export const SHELL = /^(?:sh|bash|dash|ksh|zsh|\.|source)$/;
const INTERPRETER = /^(?:node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|lua)$/;
const PRELOADS = "-r --require --import --loader --experimental-loader";
/** Runners that have no folder here. Each takes test files as its operands. */
const OTHER_RUNNER = /^(?:tap|ava|rspec|bats|prove)$/;

const LINTERS = new Set(
  `biome black clang-format dprint eslint flake8 gofmt golangci-lint isort markdownlint mypy oxlint prettier pylint
   pyright rubocop ruff rustfmt shellcheck standard staticcheck stylelint tsc tsgo vue-tsc xo`.split(/\s+/),
);
const LINT_VERBS = new Map([
  ["cargo", ["check", "clippy", "fmt"]],
  ["go", ["vet"]],
  ["deno", ["check", "lint"]],
]);

export function callOf({ program, name, args }: SimpleCommand): Call {
  return { program, name, args: textsOf(args) };
}

export function isLinter({ name, args: [first = "", second = ""] }: Call): boolean {
  return LINTERS.has(first === "-m" ? second : name) || (LINT_VERBS.get(name)?.includes(first) ?? false);
}

export function isTestRunner(call: Call): boolean {
  return OTHER_RUNNER.test(call.name) || RUNNERS.some((runner) => runner.matches(call));
}

/** Whether a name is a well-known program's, and so no verb of a package manager. */
export function isKnownProgram(call: Call): boolean {
  return INTERPRETER.test(call.name) || SHELL.test(call.name) || isLinter(call) || isTestRunner(call);
}

/** For a file, a script or a Make target that a command runs: `check.sh` examines the program, while `server.js` is the program. */
export function namesCheck(path: string): boolean {
  return namesACheck(nameOf(path));
}

/** The test files that a call hands to a runner. */
export function testFilesOf(call: Call): string[] {
  return OTHER_RUNNER.test(call.name) ? operandsOf(call) : RUNNERS.flatMap((each) => each.filesNamedBy?.(call) ?? []);
}

/** The words that may name a file which a command runs, as its program or through an interpreter. */
export function programsOf({ program, name, args }: SimpleCommand): Arg[] {
  // A program in a variable, such as $PYTHON, is most often an interpreter.
  if (!INTERPRETER.test(name) && !SHELL.test(name) && !name.startsWith("$"))
    return program.includes("/") ? [typedPath(program)] : [];
  const isVerb = ({ text }: Arg, at: number): boolean => at === 0 && text === "run" && /^(?:deno|bun)$/.test(name);
  const valued = SHELL.test(name) ? "-o -O" : `${PRELOADS} -m -W -X -I -C --env-file --conditions`;
  const options = new Options(args, valued, (operand, at) => !isVerb(operand, at));
  const modules = textsOf(options.values("-m")).map((module) => plainArg(`${module.replaceAll(".", "/")}.py`));
  const scripts = options.rest.slice(0, 1);
  const withEnding = name === "node" ? scripts.filter(({ text }) => !/\.\w+$/.test(text)) : [];
  return [
    ...options.values(PRELOADS),
    ...modules,
    ...scripts,
    ...withEnding.map((script) => joinArgs([script, plainArg(".js")])),
  ];
}

/** A command keeps its program only as text, in which a wildcard or a variable that has no value stays as typed. */
function typedPath(text: string): Arg {
  const parts = text.split(/(\$\{[^}]*\}|\$\([^)]*\)|\$\w+|\*)/);
  return joinArgs(parts.map((part, at) => (at % 2 === 0 ? plainArg(part) : unknownArg(part))));
}
