import { join } from "node:path";
import { readText } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import type { Dependency } from "../ecosystems/packages.ts";
import { runnersOf } from "../runners/index.ts";
import type { Call } from "../shell/calls.ts";

const RUNS_ONCE = /^(?:run|--run|--no-watch|--watch(?:All)?=false)$/;
const REACT_SCRIPTS = /^(?:react-scripts|react-app-rewired|craco)$/;
/** From 3.2 on, it watches only where its input is a terminal. */
const WATCHING_VITEST = /^(?:[0-2]|3\.[01])\./;

/** Variables that keep a command from waiting for a person. Tests may skip under CI, so only those that need it get it. */
export function unattendedVariables(calls: readonly Call[], dependencies: readonly Dependency[]): NodeJS.ProcessEnv {
  const versionsOf = (name: string): string[] =>
    dependencies.flatMap(({ path, source }) => {
      const manifest = path.endsWith("node_modules") ? readText(join(source, name, "package.json")) : undefined;
      return manifest === undefined ? [] : `${parseObject(manifest)?.version}`;
    });
  const mayWatch = calls.filter(({ args }) => !args.some((word) => RUNS_ONCE.test(word)));
  const vitest = versionsOf("vitest");
  const isOldVitest = vitest.some((version) => WATCHING_VITEST.test(version));
  const watches =
    mayWatch.some(({ name, args }) => REACT_SCRIPTS.test(name) && args[0] === "test") ||
    mayWatch.some(({ name }) => name === "vitest" && (isOldVitest || vitest.length === 0)) ||
    // The command may start one in a way that Dojo cannot follow.
    (runnersOf(calls).length === 0 && (isOldVitest || versionsOf("react-scripts").length > 0));
  const usesPnpm = calls.some(({ name }) => name === "pnpm");
  return {
    ...(watches && { CI: "true" }),
    // pnpm asks before it replaces a `node_modules`, and gives up where it cannot ask.
    ...(usesPnpm && { npm_config_confirm_modules_purge: "false", pnpm_config_confirm_modules_purge: "false" }),
  };
}
