import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, delimiter, dirname, join, relative, resolve } from "node:path";
import * as z from "zod/mini";
import { describeSelection, LONGEST_MS, selection, text, time, usually, whole } from "../../config/values.ts";
import { formatDuration } from "../../core/duration.ts";
import { listFolder } from "../../core/files.ts";
import { isWithin, upwardFrom } from "../../core/paths.ts";
import { which } from "../../process/which.ts";
import { quote } from "../../shell/quote.ts";
import type { FaultInjector } from "../injector/fault-injector.ts";
import type { Trigger } from "../injector/trigger.ts";
import { faultKind } from "./kind.ts";

const schema = z.strictObject({
  name: text("a program's name, with no folder", /^(?!\.+$)[\w.+@-]+$/),
  action: z.enum(["fail", "slow", "hang", "missing"]),
  exit: usually(whole(1, 255), 1),
  delay: usually(time, 1000),
  ...selection,
});

/** A stand-in at the front of PATH. */
export const tool = faultKind({
  schema,
  describe({ name, action, exit, delay, ...which }) {
    const effect = { fail: `exits ${exit}`, slow: `waits ${formatDuration(delay)}`, hang: "hangs", missing: "" }[
      action
    ];
    return action === "missing" ? `${name} is missing` : `${name} ${effect} on ${describeSelection(which, "calls")}`;
  },
  inject(fault, injector, trigger) {
    const folder = mkdtempSync(join(injector.request.scratch, "tool-"));
    if (fault.action === "missing") hide(fault.name, folder, injector, trigger);
    else standIn(fault, folder, injector, trigger);
  },
});

function standIn(
  { name, action, exit, delay, probability, first, after = 0 }: z.output<typeof schema>,
  folder: string,
  injector: FaultInjector,
  trigger: Trigger,
): void {
  const [bin, calls] = [join(folder, "bin"), join(folder, "calls")];
  for (const each of [bin, calls]) mkdirSync(each);
  const drawn =
    probability === undefined
      ? undefined
      : Array.from({ length: trigger.most }, (_, n) => after + n + 1).filter((n) => trigger.takes(n));
  const isTaken = drawn
    ? `case " ${drawn.join(" ")} " in *" $n "*) ;; *) false ;; esac`
    : `[ $n -gt ${after} ] && [ $n -le ${after + (first ?? trigger.most)} ]`;
  const sleep = (ms: number): string => `${quote(which("sleep", "/") ?? "sleep")} ${ms / 1000}`;
  const effect =
    action === "fail"
      ? `echo "${name}: failed by a fault of dojo's (call $n)" >&2; exit ${exit}`
      : sleep(action === "slow" ? delay : LONGEST_MS);
  const kept = `.${basename(folder)}`;
  const script = `#!/bin/sh
calls=${quote(calls)} n=1
# Creating a file is atomic, so calls that overlap get different numbers.
until [ ! -d "$calls" ] || { [ ! -e "$calls/$n" ] && (set -C; : >"$calls/$n") 2>/dev/null; }; do n=$((n + 1)); done
if ${isTaken}; then : >"$calls/fired-$n"; ${effect}; fi
# The real one is kept beside a stand-in that took its place, or else is the next on the caller's PATH.
rest=\${PATH##*${quote(bin + delimiter)}}
real=$0
[ -e "\${real%/*}/${kept}" ] || real=$(IFS=:; set -f; for folder in $rest; do [ -f "$folder/${name}" ] && [ -x "$folder/${name}" ] && echo "$folder/${name}" && break; done)
[ -n "$real" ] || { echo "${name}: not found" >&2; exit 127; }
[ ! -e "\${real%/*}/${kept}" ] || real=\${real%/*}/${kept}
exec "$real" "$@"
`;
  writeFileSync(join(bin, name), script, { mode: 0o755 });
  for (const installed of installedCopies(name, injector)) {
    renameSync(installed, join(dirname(installed), kept));
    writeFileSync(installed, script, { mode: 0o755 });
  }
  injector.env.PATH = [bin, injector.env.PATH].join(delimiter);
  injector.counters.push(() => {
    trigger.fired = listFolder(calls).filter((entry) => entry.startsWith("fired-")).length;
  });
}

/** A stand-in would satisfy `command -v`, so each folder that holds the program gives way to links to all else in it. */
function hide(name: string, folder: string, injector: FaultInjector, trigger: Trigger): void {
  const without = (bin: string, at: number): string => {
    const entries = listFolder(bin || ".");
    if (!entries.includes(name)) return bin;
    const copy = join(folder, `${at}`);
    mkdirSync(copy);
    for (const entry of entries) if (entry !== name) symlinkSync(resolve(bin, entry), join(copy, entry));
    trigger.fired = 1;
    return copy;
  };
  for (const installed of installedCopies(name, injector)) {
    rmSync(installed);
    trigger.fired = 1;
  }
  injector.env.PATH = (injector.env.PATH ?? "").split(delimiter).map(without).join(delimiter);
}

/** A package's scripts find these before anything on PATH. Only the reality's own are touched. */
function installedCopies(name: string, injector: FaultInjector): string[] {
  const root = realpathSync(injector.request.root);
  return upwardFrom(relative(root, process.cwd()))
    .map((folder) => join(root, folder, "node_modules/.bin", name))
    .filter((path) => existsSync(path) && isWithin(realpathSync(dirname(path)), root));
}
