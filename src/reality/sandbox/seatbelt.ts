import type { Mechanism } from "./walls.ts";

const BASE = [
  "(version 1)",
  "(deny default)",
  "(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm pseudo-tty)",
  "(allow signal process-info* (target same-sandbox))",
  '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.logd"))',
  '(allow file-read* (literal "/") (subpath "/dev"))',
  '(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))',
];

/** macOS has no private loopback, so a run gets no network at all: its own servers could not be told from the user's. */
export const seatbelt: Mechanism = {
  program: "/usr/bin/sandbox-exec",
  remedy: "Run Dojo outside any other sandbox, since macOS does not nest them",
  options({ readable, writable, hidden, moved, aliases }) {
    const rule = (action: string) => (path: string) => ({
      path,
      text: `(${action} (subpath ${JSON.stringify(path)}))`,
    });
    // The last rule that matches wins, so deeper paths go later.
    const rules = [
      ...[...readable, ...moved.map(({ from }) => from)].map(rule("allow file-read*")),
      ...[...hidden, ...aliases].map(rule("deny file-read-data")),
      ...writable.map(rule("allow file-read* file-write* network-bind network-outbound")),
    ].sort((a, b) => a.path.length - b.path.length);
    return ["-p", [...BASE, ...rules.map(({ text }) => text)].join("\n")];
  },
};
