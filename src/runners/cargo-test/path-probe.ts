import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { narrowing, report, reportFolder } from "../probes/channel.ts";
import type { PathProbe } from "../probes/probe.ts";
import { relay } from "../probes/relay.ts";
import { CargoOutput, resultsInLog } from "./output.ts";

const CHOOSES_TARGETS = /^--(?:lib|bins?|tests?|examples?|benche?s?|all-targets|doc)(?:=|$)/;
const CHOOSES_PACKAGES = /^(?:-p|--(?:package|exclude|manifest-path)(?:=|$))/;

/**
 * Cargo starts each test binary through this. The harness writes its results to a log of its own, which printed lines
 * cannot fake and `-q` does not hide. A binary's `.d` file names the source file at its root. One built with
 * `harness = false` would refuse the flag, and is known by lacking the name of a variable that the harness reads.
 */
const RUNNER = `
: > "$0/used"
[ -f "$1.d" ] || exec "$@"
root=$(sed -n '1{s/^[^:]*: //;s/\\([^\\\\]\\) .*/\\1/;s/\\\\ / /g;p;}' "$1.d")
folder=$PWD; while [ "$folder" != / ] && case $folder/$root in "$PWD"/*) [ ! -e "$folder/$root" ] ;; esac; do folder=$(dirname "$folder"); done
case $root in /*) ;; *) root=$folder/$root ;; esac
grep -qxF "$root" "$0/skip" && exit 0
echo "$root" > "$0/$$.root"
program=$1; shift
LC_ALL=C grep -qaF RUST_TEST_SHUFFLE_SEED "$program" && set -- --logfile "$0/$$.log" "$@" || : > "$0/$$.plain"
"$program" "$@" || { status=$?; : > "$0/$$.failed"; exit $status; }
`;

export const probe: PathProbe = cargoTest;

async function cargoTest(cargo: string, args: string[]): Promise<number> {
  const own = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  const usesOwnRunner = Object.keys(process.env).some((name) => /^CARGO_TARGET_.*_RUNNER$/.test(name));
  if (usesOwnRunner || own.includes("--no-run") || args.includes("--list")) return relay(cargo, args);

  const logs = mkdtempSync(join(reportFolder ?? "", "cargo-"));
  const files = narrowing();
  writeFileSync(join(logs, "skip"), (files?.skip ?? []).map((file) => `${file}\n`).join(""));
  const targets = files && !own.some((arg) => CHOOSES_TARGETS.test(arg)) ? targetFlags(files.only, own) : [];
  const added = [
    `--config=target.'cfg(all())'.runner=${JSON.stringify(["/bin/sh", "-c", RUNNER, logs])}`,
    ...(own.includes("--no-fail-fast") ? [] : ["--no-fail-fast"]),
    ...targets,
  ];
  const output = new CargoOutput();
  const exitCode = await relay(cargo, [...own, ...added, ...args.slice(own.length)], (line) => {
    output.add(line);
    return line.includes("`--logfile` is deprecated") ? "" : `${line}\n`;
  });
  // A runner in Cargo's settings has won over this one. The documentation tests alone would pass for the whole suite.
  if (!existsSync(join(logs, "used")) && !own.includes("--doc")) return exitCode;
  for (const test of output.docTests()) report({ ...test, file: inWorkspace(test.file) });
  for (const name of readdirSync(logs))
    if (name.endsWith(".root")) reportBinary(join(logs, name.slice(0, -5)), output.messages);
  return exitCode;
}

function reportBinary(stem: string, messages: ReadonlyMap<string, string>): void {
  const file = resolve(readFileSync(`${stem}.root`, "utf8").trim());
  const log = existsSync(`${stem}.log`) ? readFileSync(`${stem}.log`, "utf8") : "";
  const results = resultsInLog(log);
  for (const { name, state } of results) report({ file, name, state, message: messages.get(name) });
  if (existsSync(`${stem}.failed`)) {
    if (!results.some(({ state }) => state === "fail")) report({ file, name: "", state: "error" });
  } else if (existsSync(`${stem}.plain`)) {
    report({ file, name: "", state: "pass" });
  }
}

/**
 * Spares Cargo the building of other targets where their names are certain, since it refuses a name that the chosen
 * packages lack. The runner skips whatever else is built.
 */
function targetFlags(only: readonly string[], args: readonly string[]): string[] {
  if (only.some(hasDocTests)) return [];
  const namesAreCertain =
    !args.some((arg) => CHOOSES_PACKAGES.test(arg)) &&
    existsSync("Cargo.toml") &&
    !/\[\[test\]\]|autotests|\[lib\]|default-members/.test(readFileSync("Cargo.toml", "utf8"));
  const flags = only.map((file) => {
    const [target, test] = /^(?:src\/lib|tests\/([\w-]+))\.rs$/.exec(relative(".", file)) ?? [];
    if (!namesAreCertain || target === undefined) return "--tests";
    return test === undefined ? "--lib" : `--test=${test}`;
  });
  return [...new Set(flags)];
}

function hasDocTests(file: string): boolean {
  return existsSync(file) && /```|~~~/.test(readFileSync(file, "utf8"));
}

/** Cargo names files from the workspace's root, which is this folder or one above. */
function inWorkspace(file: string, folder = process.cwd()): string {
  return folder === "/" || existsSync(join(folder, file)) ? join(folder, file) : inWorkspace(file, dirname(folder));
}
