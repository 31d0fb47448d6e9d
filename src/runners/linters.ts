import type { Call } from "../shell/calls.ts";
import { type ResolvedCommand, SCRIPT_RUNNERS } from "./resolve-command.ts";

const LINTERS = new Set(
  `biome black clang-format dprint eslint flake8 gofmt golangci-lint isort markdownlint mypy oxlint prettier pylint
   pyright rubocop ruff rustfmt shellcheck standard staticcheck stylelint tsc tsgo vue-tsc xo`.split(/\s+/),
);
const LINT_VERBS: Record<string, string[]> = {
  cargo: ["check", "clippy", "fmt"],
  go: ["vet"],
  deno: ["check", "lint"],
};

/** To a linter or type checker a test file is source like any other, so there is nothing to cross. */
export function onlyLints({ calls }: ResolvedCommand): boolean {
  const work = calls.filter(({ name }) => !SCRIPT_RUNNERS.has(name) && name !== "echo");
  const runsTests = calls.some(({ name, args }) => SCRIPT_RUNNERS.has(name) && args.includes("test"));
  return work.length > 0 && !runsTests && work.every(isLinter);
}

function isLinter({ name, args: [first = "", second = ""] }: Call): boolean {
  return LINTERS.has(first === "-m" ? second : name) || (LINT_VERBS[name]?.includes(first) ?? false);
}
