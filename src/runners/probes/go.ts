import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { narrowing, report, reportFolder, type TestRecord } from "./channel.ts";
import { relay } from "./relay.ts";

interface Event {
  Action: string;
  Package?: string;
  ImportPath?: string;
  Test?: string;
  Output?: string;
}

const STATES: Record<string, TestRecord["state"]> = { run: "error", pass: "pass", fail: "fail", skip: "skip" };
const SWITCH =
  /^--?(?:[ainvx]|race|msan|asan|cover|short|failfast|json|benchmem|fullpath|trimpath|work|modcacherw|linkshared|buildvcs|artifacts)$|=/;
const UNFINISHED = "dojo: the test binary exited before its tests had run";

/** Only Go's own test harness writes this log, and only at its end. Printed lines cannot stand in for it. */
const CHECK_END = `log=$0/go.$$; program=$1; shift; "$program" -test.testlogfile="$log" "$@" || exit; [ -s "$log" ] || echo "${UNFINISHED}"`;

/** Runs `go test` with -json, and prints what it would have printed without. */
export function goTest(go: string, [, ...args]: string[]): Promise<number> {
  const has = (flag: string): boolean => args.some((arg) => new RegExp(`^--?${flag}(?:=|$)`).test(arg));
  if (["c", "list", "bench", "fuzz", "C"].some(has)) return relay(go, ["test", ...args]);
  const [wantsJson, verbose] = [has("json"), has("v")];
  const checksEnd = !has("exec") && !process.env.GOFLAGS?.includes("-exec") && !reportFolder?.includes("'");
  const added = [
    ...(wantsJson ? [] : ["-json"]),
    ...(checksEnd ? [`-exec=/bin/sh -c '${CHECK_END}' '${reportFolder}'`] : []),
  ];
  const folderOf = packageFolders();
  const outputs = new Map<string, string>();
  const reported = new Map<string, TestRecord[]>();

  return relay(go, ["test", ...added, ...narrowed(args)], (line) => {
    if (!line.startsWith("{")) return `${line}\n`;
    const {
      Action,
      ImportPath,
      Package = ImportPath?.replace(/ .*/, "") ?? "",
      Test = "",
      Output = "",
    } = JSON.parse(line) as Event;
    const key = `${Package} ${Test}`;
    const output = (outputs.get(key) ?? "") + (Output.startsWith("=== ") ? "" : Output);
    outputs.set(key, output);
    const siblings = reported.get(Package) ?? [];
    reported.set(Package, siblings);
    const record = {
      key,
      file: folderOf(Package),
      name: Test,
      state: STATES[Action],
      message: Action === "fail" ? output : undefined,
    };
    if (Test !== "" && record.state !== undefined) {
      siblings.push(record);
      report(record);
    } else if (Action === "fail" && !siblings.some(({ state }) => state === "fail")) {
      report({ ...record, state: "error" });
    }
    if (Output.includes(UNFINISHED)) for (const sibling of siblings) report({ ...sibling, state: undefined });

    if (wantsJson) return `${line}\n`;
    if (verbose || Test === "") return Output === "PASS\n" && !verbose ? "" : Output;
    return Action === "fail" || /^panic: /.test(Output) ? output : "";
  });
}

/** Puts the wanted packages in place of the command's own. */
function narrowed(args: string[]): string[] {
  const only = narrowing()?.only.map((folder) => `./${relative(process.cwd(), folder)}`);
  if (!only?.length || only.some((folder) => folder.startsWith("./..") || !existsSync(folder))) return args;
  const end = args.includes("-args") ? args.indexOf("-args") : args.length;
  const isValue = (at: number): boolean =>
    at > 0 && (args[at - 1] ?? "").startsWith("-") && !SWITCH.test(args[at - 1] ?? "");
  return [...only, ...args.filter((arg, at) => at >= end || arg.startsWith("-") || isValue(at))];
}

function packageFolders(folder = process.cwd()): (importPath: string) => string {
  const manifest = join(folder, "go.mod");
  if (!existsSync(manifest)) return folder === "/" ? (importPath) => importPath : packageFolders(dirname(folder));
  const module = /^module\s+"?([^\s"]+)/m.exec(readFileSync(manifest, "utf8"))?.[1] ?? "";
  return (importPath) =>
    `${importPath}/`.startsWith(`${module}/`) ? folder + importPath.slice(module.length) : importPath;
}
