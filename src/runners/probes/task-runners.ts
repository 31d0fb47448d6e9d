import { readFileSync } from "node:fs";
import { join } from "node:path";

// Variables switch off a task runner's cache. A flag overrules them, and some versions have only the flag.

const TURBO = /\/turbo\/bin\/turbo$/;
const LAGE = /\/lage\/(?:dist|bin)\/lage\.js$/;
const TURBO_VERBS =
  /^(?:bin|boundaries|completion|daemon|devtools|docs|gen|generate|info|link|login|logout|ls|prune|query|scan|telemetry|unlink|watch|--version|--help|-h)$/;
const OVERRULES = /^--(?:env-mode|cache|cache-dir|force|remote-only|remote-cache-read-only|daemon|no-daemon)(?:=|$)/;
const TAKES_VALUE = /^--(?:env-mode|cache|cache-dir)$/;

/** Edits the arguments of this process, if its main script is a task runner's launcher. */
export function adjustTaskRunner(main: string): void {
  const args = process.argv.slice(2);
  if (TURBO.test(main)) {
    const { version } = JSON.parse(readFileSync(join(main, "../../package.json"), "utf8")) as { version: string };
    process.argv.splice(2, args.length, ...turboArguments(args, version));
  } else if (LAGE.test(main) && !/^(?:affected|cache|info|init)$/.test(args[0] ?? "")) {
    process.argv.splice(2 + endOfOwn(args), 0, "--no-cache");
  }
}

export function turboArguments(args: readonly string[], version: string): string[] {
  const own = args.slice(0, endOfOwn(args));
  if (own.length === 0 || TURBO_VERBS.test(own[0] ?? "")) return [...args];
  const isValue = (arg: string, flag = ""): boolean =>
    TAKES_VALUE.test(flag) || (OVERRULES.test(flag) && /^(?:true|false)$/.test(arg));
  const kept = own.filter((arg, at) => !OVERRULES.test(arg) && !isValue(arg, own[at - 1]));
  const [major = 0, minor = 0] = version.split(".").map(Number);
  return [
    ...kept,
    ...(major > 1 || minor >= 10 ? ["--env-mode=loose"] : []),
    ...(major === 1 && minor >= 4 ? ["--no-daemon"] : []),
    // One package's failure would end the others' tests, at a point that differs from run to run.
    ...(kept.some((arg) => arg.startsWith("--continue")) ? [] : ["--continue"]),
    ...args.slice(own.length),
  ];
}

/** What follows two dashes goes to the tasks. */
function endOfOwn(args: readonly string[]): number {
  return args.includes("--") ? args.indexOf("--") : args.length;
}
