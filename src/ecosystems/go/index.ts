import { homedir } from "node:os";
import { join } from "node:path";
import { readText } from "../../core/files.ts";
import type { Ecosystem } from "../ecosystem.ts";
import { packages } from "./packages.ts";
import { tests } from "./test-rules.ts";
import { usualCommand } from "./usual-command.ts";

export const go: Ecosystem = {
  name: "go",
  tests,
  usualCommand,
  toolchain: { tool: "go", marker: packages.manifest },
  lockfiles: ["go.sum"],
  packages,
  carried: { dependencyLists: ["go.work", "go.work.sum"] },
  runs: {
    editVariables(env) {
      // Go would replay a cached pass, and one lucky run would stand for every pair.
      env.GOFLAGS = `-count=1 ${env.GOFLAGS ?? savedFlags()}`.trim();
    },
  },
  sandbox: {
    homeFolders: ["go/pkg/mod"],
    namedFolders: (env) => [env.GOROOT, env.GOMODCACHE],
    installationMarks: ["pkg/tool"],
    // The home folder is new for each run, and Go would compile its standard library each time.
    caches: { GOCACHE: "go-cache" },
  },
};

/** The variable hides what `go env -w` has saved. */
function savedFlags(): string {
  const configHome =
    process.platform === "darwin"
      ? join(homedir(), "Library/Application Support")
      : (process.env.XDG_CONFIG_HOME ?? join(homedir(), ".config"));
  return /^GOFLAGS=(.*)$/m.exec(readText(process.env.GOENV ?? join(configHome, "go/env")) ?? "")?.[1] ?? "";
}
