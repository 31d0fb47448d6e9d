import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { narrowing, report, reportFolder } from "../probes/channel.ts";
import type { PathProbe } from "../probes/probe.ts";
import { relay } from "../probes/relay.ts";
import { type GoArguments, readGoArguments } from "./arguments.ts";
import { goEventReader, UNFINISHED } from "./events.ts";

/** Only Go's own test harness writes this log, and only at its end. Printed lines cannot stand in for it. */
const CHECK_END = `log=$0/go.$$; program=$1; shift; "$program" -test.testlogfile="$log" "$@" || exit; [ -s "$log" ] || echo "${UNFINISHED}"`;

export const probe: PathProbe = goTest;

/** Runs `go test` with -json, and prints what it would have printed without. */
async function goTest(go: string, [, ...args]: string[]): Promise<number> {
  const has = (flag: string): boolean => args.some((arg) => new RegExp(`^--?${flag}(?:=|$)`).test(arg));
  if (["c", "list", "bench", "fuzz", "C"].some(has)) return relay(go, ["test", ...args]);
  const checksEnd = !has("exec") && !process.env.GOFLAGS?.includes("-exec") && !reportFolder?.includes("'");
  const added = [
    ...(has("json") ? [] : ["-json"]),
    ...(checksEnd ? [`-exec=/bin/sh -c '${CHECK_END}' '${reportFolder}'`] : []),
  ];
  const given = readGoArguments(args);
  const folders = packageFolders(go, given);
  const only = narrowing()?.only;
  const kept = [...folders.values()].filter((folder) => only?.includes(folder) ?? true);
  const isNarrowed = kept.length < folders.size;
  if (isNarrowed && kept.length === 0) return 0;
  return relay(
    go,
    ["test", ...added, ...given.before, ...(isNarrowed ? kept : given.packages), ...given.after],
    goEventReader({
      style: has("json") ? "json" : has("v") ? "verbose" : "quiet",
      folderOf: (importPath) => folders.get(importPath) ?? importPath,
      report,
    }),
  );
}

/** The folder of each package that the command names, by its import path. */
function packageFolders(go: string, { buildFlags, packages }: GoArguments): Map<string, string> {
  const list = ["list", "-e", "-find", "-f", "{{.ImportPath}} {{.Dir}}", ...buildFlags, ...packages];
  const { stdout } = spawnSync(go, list, { encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY });
  const found = [...stdout.matchAll(/^(\S+) (\/.*)$/gm)].filter(([, , folder = ""]) => existsSync(folder));
  return new Map(found.map(([, importPath = "", folder = ""]) => [importPath, realpathSync(folder)]));
}
