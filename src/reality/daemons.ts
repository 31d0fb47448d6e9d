import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { readText, remove } from "../core/files.ts";
import { which } from "../process/which.ts";
import { quote } from "../shell/quote.ts";
import type { Slot } from "./slot.ts";

// A daemon lives outside a run's mounts. Handed the checkout's path, it would read and write the user's own files.

const CLIENTS = [
  ...["docker", "docker-compose", "podman", "nerdctl", "finch", "ddev", "vagrant"],
  ...["watchman", "gradle", "mvnd", "bazel", "bazelisk", "bloop", "dotnet", "sccache"],
];
/** These are started by a path, or from `node_modules`, so no wrapper on PATH would see them. */
const OTHER_CLIENTS = ["gradlew", "nx", "lerna", "sbt", "buck2", "pants", "eslint_d", "prettierd", "dmypy", "supabase"];
const NAMES_CLIENT = new RegExp(`(?<![\\w.-])(?:${[...CLIENTS, ...OTHER_CLIENTS].join("|")})(?![\\w./-])`);
/** Libraries that speak to Docker's socket themselves. */
const DOCKER_LIBRARY = /testcontainers|dockerode|dockertest|pytest-docker|bollard|docker\/docker|^\W*docker\W/im;

export function namesDaemon(script: string): boolean {
  return NAMES_CLIENT.test(script);
}

/** A compiler's wrapper is often named by its full path, in a variable or in Cargo's settings. */
export function compilesInDaemon(env: NodeJS.ProcessEnv): boolean {
  const wrappers = Object.entries(env).filter(([name]) => /^(?:CC|CXX)$|_(?:WRAPPER|LAUNCHER)$/.test(name));
  const settings = readText(join(env.CARGO_HOME ?? join(homedir(), ".cargo"), "config.toml"));
  return [settings, ...wrappers.map(([, value]) => value)].some((text) => /^[^#\n]*sccache/m.test(text ?? ""));
}

export function dependsOnDaemon(manifest: string): boolean {
  return DOCKER_LIBRARY.test(manifest);
}

/** A test may start a client too. Each installed one gets a wrapper that stops it and leaves word. Returns their folder. */
export function interceptDaemons(slot: Slot): string[] {
  const installed = CLIENTS.filter((name) => which(name, "/") !== undefined);
  if (installed.length === 0) return [];
  const bin = join(slot.dir, "daemons");
  remove(bin);
  mkdirSync(bin);
  const script = `#!/bin/sh\n: >${quote(reportOf(slot))}\necho "Dojo starts this run again at another path" >&2\nexit 125\n`;
  for (const name of installed) writeFileSync(join(bin, name), script, { mode: 0o755 });
  return [bin];
}

/** Whether a run has been stopped from reaching a daemon since the last call. */
export function takeDaemonCall(slot: Slot): boolean {
  const wasCalled = existsSync(reportOf(slot));
  if (wasCalled) remove(reportOf(slot));
  return wasCalled;
}

function reportOf(slot: Slot): string {
  return join(slot.dir, "daemons/called");
}
