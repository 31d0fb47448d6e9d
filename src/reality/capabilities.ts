import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DojoError } from "../core/errors.ts";
import { runBounded } from "../process/bounded.ts";
import { redactor } from "../process/redact.ts";
import { MountRefused, mayMount, runMounted } from "./mounts.ts";
import { Sandbox } from "./sandbox/sandbox.ts";
import { Slot } from "./slot.ts";

const CHECK_TIMEOUT_MS = 10_000;
const CHECKS_POOL = "checks";

/** Why the mounted tier cannot be had here, or undefined if it can. It makes a trial's mounts over an empty checkout. */
export async function whyNotMounted(cache: string): Promise<string | undefined> {
  if (!mayMount()) return "it needs Linux with `unshare` and `mount`";
  const slot = Slot.create(join(cache, CHECKS_POOL));
  try {
    const checkout = join(slot.dir, "checkout");
    const dependency = { path: "installed", source: join(checkout, "installed"), origin: checkout };
    for (const folder of [dependency.source, join(slot.root, dependency.path)]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(dependency.source, "file"), "");
    const bounds = { cwd: slot.root, env: process.env, timeoutMs: CHECK_TIMEOUT_MS };
    const run = await runMounted(
      slot,
      { checkout, overlays: [dependency], outside: [], objectDirs: [] },
      ["rm", "installed/file"],
      bounds,
    );
    return run.exitCode === 0 ? undefined : run.output.trim();
  } catch (error) {
    if (error instanceof MountRefused) return error.message;
    throw error;
  } finally {
    slot.discard();
  }
}

/** Why there is no sandbox here, or undefined if there is. */
export async function whyNoSandbox(cache: string, readable: readonly string[]): Promise<DojoError | undefined> {
  const slot = Slot.create(join(cache, CHECKS_POOL));
  try {
    mkdirSync(slot.root);
    const sandbox = await Sandbox.open({ hidden: [cache], readable, binFolders: [], redact: redactor([]) });
    await sandbox.verify(slot, ({ command, timeoutMs, prepare }) =>
      runBounded(sandbox.confine(command, slot, slot.root, { moved: [], aliases: [] }), {
        cwd: slot.root,
        env: { ...sandbox.environment(process.env, slot), ...prepare() },
        timeoutMs,
      }),
    );
    return undefined;
  } catch (error) {
    if (error instanceof DojoError && error.code === "no_sandbox") return error;
    throw error;
  } finally {
    slot.discard();
  }
}
