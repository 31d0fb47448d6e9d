import type { Call } from "../shell/calls.ts";
import { isLinter, PACKAGE_MANAGERS } from "./resolve/programs.ts";
import type { ResolvedCommand } from "./resolve-command.ts";

/** To a linter or type checker a test file is source like any other, so there is nothing to cross. */
export function onlyLints({ calls }: ResolvedCommand): boolean {
  const work = calls.filter((call) => !onlyStartsScripts(call) && call.name !== "echo");
  const runsTests = calls.some(({ name, args }) => PACKAGE_MANAGERS.has(name) && args.includes("test"));
  return work.length > 0 && !runsTests && work.every(isLinter);
}

/** Bun is an interpreter too. */
function onlyStartsScripts({ name, args }: Call): boolean {
  return PACKAGE_MANAGERS.has(name) && !(name === "bun" && args.some((arg) => /\.[cm]?[jt]sx?$/.test(arg)));
}
