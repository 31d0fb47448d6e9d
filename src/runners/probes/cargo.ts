import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { narrowing, report, reportFolder, type TestRecord } from "./channel.ts";
import { relay } from "./relay.ts";

const STATES: Record<string, TestRecord["state"]> = { ok: "pass", failed: "fail", FAILED: "fail", ignored: "skip" };
const CHOOSES_TARGETS = /^--(?:lib|bins?|tests?|examples?|benche?s?|all-targets|doc)(?:=|$)/;
const DOC_TEST = /^test (\S+\.(?:rs|md)) - (.*?) ?\(line \d+\)(?: - [\w ]+)? \.\.\. (ok|FAILED|ignored)/;

/**
 * Cargo starts each test binary through this. The harness writes its results to a log of its own, which printed lines
 * cannot fake and `-q` does not hide. A binary's `.d` file names the source file at its root.
 */
const RUNNER = `
case $1 in */deps/*) ;; *) exec "$@" ;; esac
root=$(sed -n '1{s/^[^:]*: //;s/\\([^\\\\]\\) .*/\\1/;s/\\\\ / /g;p;}' "$1.d")
folder=$PWD; while [ "$folder" != / ] && case $folder/$root in "$PWD"/*) [ ! -e "$folder/$root" ] ;; esac; do folder=$(dirname "$folder"); done
case $root in /*) ;; *) root=$folder/$root ;; esac
grep -qxF "$root" "$0/skip" && exit 0
echo "$root" > "$0/$$.root"
program=$1; shift
"$program" --logfile "$0/$$.log" "$@" || { status=$?; : > "$0/$$.failed"; exit $status; }
`;

export async function cargoTest(cargo: string, args: string[]): Promise<number> {
  const own = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  const usesOwnRunner = Object.keys(process.env).some((name) => /^CARGO_TARGET_.*_RUNNER$/.test(name));
  if (usesOwnRunner || own.includes("--no-run") || args.includes("--list")) return relay(cargo, args);

  const logs = mkdtempSync(join(reportFolder ?? "", "cargo-"));
  const files = narrowing();
  writeFileSync(join(logs, "skip"), (files?.skip ?? []).map((file) => `${file}\n`).join(""));
  const targets = files && !own.some((arg) => CHOOSES_TARGETS.test(arg)) ? targetFlags(files.only) : [];
  const added = [
    `--config=target.'cfg(all())'.runner=${JSON.stringify(["/bin/sh", "-c", RUNNER, logs])}`,
    ...(own.includes("--no-fail-fast") ? [] : ["--no-fail-fast"]),
    ...targets,
  ];
  const messages = new Map<string, string>();
  let failing: string | undefined;
  const exitCode = await relay(cargo, [...own, ...added, ...args.slice(own.length)], (line) => {
    const [, file = "", name, state = ""] = DOC_TEST.exec(line) ?? [];
    if (name !== undefined) report({ file: inWorkspace(file), name: `doctest ${name}`.trim(), state: STATES[state] });
    failing = line === "failures:" ? undefined : (/^---- (.+) stdout ----$/.exec(line)?.[1] ?? failing);
    if (failing !== undefined && !line.startsWith("---- "))
      messages.set(failing, `${messages.get(failing) ?? ""}${line}\n`);
    return line.includes("`--logfile` is deprecated") ? "" : `${line}\n`;
  });
  for (const name of readdirSync(logs))
    if (name.endsWith(".root")) reportBinary(join(logs, name.slice(0, -5)), messages);
  return exitCode;
}

function reportBinary(stem: string, messages: ReadonlyMap<string, string>): void {
  const file = resolve(readFileSync(`${stem}.root`, "utf8").trim());
  const log = existsSync(`${stem}.log`) ? readFileSync(`${stem}.log`, "utf8") : "";
  const results = [...log.matchAll(/^(ok|failed|ignored)(?:[: ][\s\S]*?)?? (\S+)$/gm)];
  for (const [, state = "", name = ""] of results)
    report({ file, name, state: STATES[state], message: messages.get(name) });
  if (existsSync(`${stem}.failed`) && !results.some(([, state]) => state === "failed"))
    report({ file, name: "", state: "error" });
}

/** Spares Cargo the building of other targets where their names are certain. The runner skips whatever else is built. */
function targetFlags(only: readonly string[]): string[] {
  if (only.some(hasDocTests)) return [];
  const flags = only.map((file) => {
    const [, crate = "", test] = /^(.*)\/(?:src\/lib|tests\/([\w-]+))\.rs$/.exec(file) ?? [];
    const manifest = join(crate, "Cargo.toml");
    if (!crate || !existsSync(manifest) || /\[\[test\]\]|autotests|\[lib\]/.test(readFileSync(manifest, "utf8")))
      return "--tests";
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
