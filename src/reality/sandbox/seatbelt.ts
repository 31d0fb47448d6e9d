import { join } from "node:path";
import { listFolder } from "../../core/files.ts";
import type { Mechanism, SandboxPolicy } from "./policy.ts";

const SERVICES = ["com.apple.system.opendirectoryd.libinfo", "com.apple.logd", "com.apple.bsd.dirhelper"];
// A rule that names an operation beats one with a wildcard, whatever their order. So all rules name the same ones.
const READ = "file-read* file-read-data";
const WRITE = "file-write*";
const BASE = [
  "(version 1)",
  "(deny default)",
  "(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm pseudo-tty)",
  "(allow signal process-info* (target same-sandbox))",
  `(allow mach-lookup ${SERVICES.map((name) => `(global-name "${name}")`).join(" ")})`,
  "(allow system-socket (socket-domain AF_UNIX))",
  `(allow ${READ} (literal "/") (subpath "/dev"))`,
  '(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))',
];
/** Each needs a rule, and a profile's size is limited. */
const MOST_TEMP_ENTRIES = 300;

/** macOS has no private loopback, so a run gets no network at all: its own servers could not be told from the user's. */
export function seatbelt(temp = "/private/tmp"): Mechanism {
  const tempRules = openTemp(temp);
  return {
    program: "/usr/bin/sandbox-exec",
    hasNamespaces: false,
    remedy: () => "Run Dojo outside any other sandbox, since macOS does not nest them.",
    options: (policy) => ["-p", [...BASE, ...tempRules, ...pathRules(policy)].join("\n")],
  };
}

/** Tests name /tmp, and it cannot be replaced by an empty folder. It is opened, less all that is in it already. */
function openTemp(temp: string): string[] {
  const present = listFolder(temp).map((name) => join(temp, name));
  if (present.length > MOST_TEMP_ENTRIES) return [];
  return [
    `(allow ${READ} ${WRITE} ${subpath(temp)})`,
    ...present.map((path) => `(deny file-read-data ${WRITE} ${subpath(path)})`),
  ];
}

/** Of the rules for one operation the last that matches wins, so deeper paths go later. */
function pathRules({ readable, writable, hidden, moved, aliases }: SandboxPolicy): string[] {
  const rule = (action: string) => (path: string) => ({ path, text: `(${action} ${subpath(path)})` });
  const rules = [
    ...[...readable, ...moved.map(({ from }) => from)].map(rule(`allow ${READ}`)),
    ...[...hidden, ...aliases].map(rule(`deny file-read-data ${WRITE}`)),
    ...writable.map(rule(`allow ${READ} ${WRITE}`)),
  ].sort((a, b) => a.path.length - b.path.length);
  const sockets = writable.flatMap((path) => [
    `(allow network-bind network-inbound (local unix-socket ${subpath(path)}))`,
    `(allow network-outbound (remote unix-socket ${subpath(path)}))`,
  ]);
  return [...rules.map(({ text }) => text), ...sockets];
}

function subpath(path: string): string {
  return `(subpath "${path.replace(/["\\]/g, "\\$&")}")`;
}
