import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { narrowing, report, reportFolder } from "../probes/channel.ts";
import type { PathProbe } from "../probes/probe.ts";
import { relay } from "../probes/relay.ts";
import { type GoArguments, readGoArguments, takeFlag } from "./arguments.ts";
import { Crashes } from "./crashes.ts";
import { goEventReader, UNFINISHED } from "./events.ts";

/** Only Go's own test harness writes this log, and only at its end. Printed lines cannot stand in for it. */
const CHECK_END = `log=$0/go.$$; program=$1; shift; "$program" -test.testlogfile="$log" "$@" || exit; [ -s "$log" ] || echo "${UNFINISHED}"`;

/** Each costs a run of the package. */
const MOST_CRASHES = 20;

export const probe: PathProbe = goTest;

/** Runs `go test` with -json, and prints what it would have printed without. */
async function goTest(go: string, [, ...args]: string[]): Promise<number> {
  const has = (flag: string): boolean => args.some((arg) => new RegExp(`^--?${flag}(?:=|$)`).test(arg));
  if (["c", "list", "bench", "fuzz", "C"].some(has)) return relay(go, ["test", ...args]);
  const checksEnd = !has("exec") && !process.env.GOFLAGS?.includes("-exec") && !reportFolder?.includes("'");
  const added = [
    ...(has("json") ? [] : ["-json"]),
    // One failure must not hide the rest, whatever GOFLAGS says.
    ...(process.env.GOFLAGS?.includes("failfast") ? ["-failfast=false"] : []),
    ...(checksEnd ? [`-exec=/bin/sh -c '${CHECK_END}' '${reportFolder}'`] : []),
  ];
  const given = readGoArguments(args);
  takeFlag(given, "failfast");
  const folders = packageFolders(go, given);
  const only = narrowing()?.only;
  const kept = [...folders.values()].filter((folder) => only?.includes(folder) ?? true);
  const isNarrowed = kept.length < folders.size;
  if (isNarrowed && kept.length === 0) return 0;
  const crashes = new Crashes();
  const reader = goEventReader({
    style: has("json") ? "json" : has("v") ? "verbose" : "quiet",
    folderOf: (importPath) => folders.get(importPath) ?? importPath,
    report,
    onEvent: (...event) => crashes.note(...event),
  });
  const run = (packages: string[], flags: string[] = []): Promise<number> =>
    relay(go, ["test", ...added, ...flags, ...given.before, ...packages, ...given.after], reader);
  const exitCode = await run(isNarrowed ? kept : given.packages);
  const ownSkip = takeFlag(given, "skip");
  for (let count = 0, next = crashes.next(); next && count < MOST_CRASHES; count++, next = crashes.next()) {
    const [importPath, skip] = next;
    // Files that are named one by one make a package with no path of its own.
    const packages = importPath === "command-line-arguments" ? given.packages : [folders.get(importPath) ?? importPath];
    await run(packages, [`-skip=${ownSkip ? `${ownSkip}|` : ""}${skip}`]);
  }
  return exitCode;
}

/** The folder of each package that the command names, by its import path. */
function packageFolders(go: string, { buildFlags, packages }: GoArguments): Map<string, string> {
  const list = ["list", "-e", "-find", "-f", "{{.ImportPath}} {{.Dir}}", ...buildFlags, ...packages];
  const { stdout } = spawnSync(go, list, { encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY });
  const found = [...stdout.matchAll(/^(\S+) (\/.*)$/gm)].filter(([, , folder = ""]) => existsSync(folder));
  return new Map(found.map(([, importPath = "", folder = ""]) => [importPath, realpathSync(folder)]));
}
