import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, realpathSync, statSync, truncateSync, utimesSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod/mini";
import { size, text } from "../../config/values.ts";
import { systemCodeOf } from "../../core/errors.ts";
import { ifPresent, remove } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";
import type { FaultInjector } from "../injector/fault-injector.ts";
import { cannotInject, faultKind } from "./kind.ts";

const INSIDE = /^(?![/~])(?!(?:.*\/)?\.\.(?:\/|$))(?!\.?\/*$).+$/;
const OBEY_MODES = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"];

/** Spoils one file or folder of the reality. It fires if there is one. */
export const file = faultKind({
  schema: z.strictObject({
    path: text("a path inside the repository, from its root", INSIDE),
    action: z.enum(["missing", "read-only", "truncate"]),
    bytes: z.optional(size()),
  }),
  describe: ({ path, action }) => `${path} is ${action === "truncate" ? "cut short" : action}`,
  inject({ path, action, bytes }, injector, trigger) {
    const root = realpathSync(injector.request.root);
    const named = join(root, path);
    // Only a link itself can go missing. Anything else would happen to what it leads to.
    const real = ifPresent(() =>
      action === "missing" ? join(realpathSync(dirname(named)), basename(named)) : realpathSync(named),
    );
    if (real === undefined || !lstatSync(real, { throwIfNoEntry: false })) return;
    if (!isWithin(real, root))
      throw cannotInject(`${path} leads out of the reality through a link`, "Name a file of the repository.");
    if (action === "missing") takeAway(real, path);
    else if (action === "read-only") makeReadOnly(real, injector);
    else if (!cutShort(real, bytes)) return;
    trigger.fire();
  },
});

function takeAway(real: string, path: string): void {
  try {
    remove(real);
  } catch (error) {
    if (systemCodeOf(error) !== "EBUSY") throw error;
    throw cannotInject(`${path} is or holds a mounted dependency folder`, "Add --isolation portable.");
  }
}

function cutShort(path: string, bytes: number | undefined): boolean {
  const stats = statSync(path);
  const length = bytes ?? Math.floor(stats.size / 2);
  if (!stats.isFile() || length >= stats.size) return false;
  truncateSync(path, length);
  return true;
}

/** Root ignores modes, unless it gives up that right. */
function makeReadOnly(path: string, injector: FaultInjector): void {
  dropWriteBits(path);
  const holds = (wrapper: string[]): boolean => {
    const [program = "", ...args] = [...wrapper, "/bin/sh", "-c", '! [ -w "$1" ]', "dojo", path];
    return spawnSync(program, args).status === 0;
  };
  if (holds([])) return;
  if (!holds(OBEY_MODES))
    throw cannotInject("root can write a read-only file", "Run the trial as another user, or install setpriv.");
  injector.wrappers.push(OBEY_MODES);
}

function dropWriteBits(path: string): void {
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return;
  if (stats.isDirectory()) for (const name of readdirSync(path)) dropWriteBits(join(path, name));
  chmodSync(path, stats.mode & ~0o222);
  // Git would miss a mode that changed in the second of its checkout, and leave the file so for the next run.
  utimesSync(path, stats.atime, stats.mtimeMs / 1000 - 1);
}
