import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, renameSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { shortDigest } from "../core/digest.ts";
import { DojoError } from "../core/errors.ts";
import { DRAFT_PREFIX, remove, removeAbandonedDrafts } from "../core/files.ts";
import { lastLines } from "../core/words.ts";
import { runTool } from "../process/tool.ts";
import type { Accounts, Server } from "./built-in/server.ts";

const LONGEST_MS = 300_000;

/** Makes an empty server's data folder, from a copy of the one in the cache. */
export async function makeDataFolder(server: Server, accounts: Accounts, cache: string, folder: string): Promise<void> {
  if (server.initialize === undefined) mkdirSync(folder, { mode: 0o700 });
  else await copyTree(await initialized(server, server.initialize, cache), folder);
  if (server.addAccounts) await runScript(server, server.addAccounts, folder, `${server.accountsSql?.(accounts)};\n`);
}

/** Follows no link, since a run may have left some. */
export async function copyTree(from: string, to: string): Promise<void> {
  const { exitCode, stderr } = await runTool("cp", ["-RP", from, to]);
  if (exitCode !== 0)
    throw new DojoError(
      "service_failed",
      `A service's data could not be copied:\n${lastLines(stderr, 2)}`,
      "Check free space and permissions in Dojo's cache.",
    );
}

/** It lies where the cache keeps installs, and is pruned as they are. */
async function initialized(server: Server, script: string, cache: string): Promise<string> {
  const parent = join(cache, "services", "installs");
  const folder = join(parent, `${server.kind}-${shortDigest([server.version, script, process.getuid?.()].join())}`);
  if (existsSync(folder)) {
    utimesSync(folder, new Date(), new Date());
    return folder;
  }
  removeAbandonedDrafts(parent);
  const draft = join(parent, `${DRAFT_PREFIX}${process.pid}-${crypto.randomUUID()}`);
  mkdirSync(draft, { recursive: true, mode: 0o700 });
  try {
    await runScript(server, script, draft, "");
    // Another trial may have made it meanwhile.
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    remove(draft);
  }
  return folder;
}

/** A server that is killed half-way leaves shared memory behind. So this takes its second or two even if Dojo is killed. */
async function runScript(server: Server, script: string, data: string, input: string): Promise<void> {
  const child = spawn("/bin/sh", ["-c", `exec 2>&1\n${script}`], {
    cwd: dirname(data),
    env: { PATH: process.env.PATH, LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH, DATA: data },
    detached: true,
    timeout: LONGEST_MS,
    stdio: ["pipe", "pipe", "ignore"],
  });
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
  });
  child.stdin.on("error", () => undefined).end(input);
  const [code] = await once(child, "close");
  if (code !== 0)
    throw new DojoError(
      "service_failed",
      `${server.program} could not make an empty database:\n${lastLines(output, 8)}`,
      "Check that its package is installed whole, and that Dojo's cache has free space.",
    );
}
