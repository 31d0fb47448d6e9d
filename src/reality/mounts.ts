import { existsSync, lstatSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shortDigest } from "../core/digest.ts";
import { remove } from "../core/files.ts";
import { folderOf, isWithin, nameOf } from "../core/paths.ts";
import type { Dependency } from "../ecosystems/packages.ts";
import { type BoundedRun, type Bounds, runBounded } from "../process/bounded.ts";
import { which } from "../process/which.ts";
import type { Slot } from "./slot.ts";

/** Ignored paths that a run sees through mounts, from the root. */
export interface IgnoredMounts {
  folders: readonly string[];
  files: readonly string[];
  /** Folders whose upper layer outlasts a fill. */
  buildCaches: readonly string[];
  /** What an overlaid folder must not show. */
  hidden: readonly string[];
  /** Build folders outside the checkout, by their absolute paths. */
  outside?: readonly string[];
}

export interface Mounts {
  checkout: string;
  overlays: readonly Dependency[];
  ignored?: IgnoredMounts;
  /** Folders outside the checkout, each overlaid where it stands. */
  outside: readonly string[];
  objectDirs: readonly string[];
}

/** The mounts could not be made. The command has not started. */
export class MountRefused extends Error {}

/** What a command prints when an overlay refuses to have a folder renamed, or itself removed. */
export const OVERLAY_COMPLAINT = /\bEXDEV\b|\bEBUSY\b|cross-device link|resource busy/i;

// The first shell is the namespace's init: it reaps orphans, and its end kills them.
const MOUNT = 'cd "$1" && "$2" -n -a -T fstab || exit; shift 2; "$@"; exit $?';
const ENTER = ': > ready && cd "$1" || exit; shift; unset OLDPWD; exec "$@"';

export function mayMount(): boolean {
  return process.platform === "linux" && programs() !== undefined;
}

/** Holds what runs write into overlaid folders. Removing it restores them. */
export function layersOf(slot: Slot): string {
  return join(slot.dir, "layers");
}

/** The layer of the overlay at a path of the reality, or at an absolute one. */
export function upperOf(slot: Slot, path: string): string {
  return join(layersOf(slot), shortDigest(path));
}

/** Holds the layers of build caches, each at its path from the root. */
export function buildLayersOf(slot: Slot): string {
  return join(layersOf(slot), "builds");
}

/** Where a run finds an object folder, given that the reality hides all that is under the checkout's path. */
export function visibleObjectDirs(slot: Slot, { checkout, objectDirs }: Mounts): string[] {
  return objectDirs.map((dir, n) => (isWithin(dir, checkout) ? join(slot.dir, "borrowed", `${n}`, "objects") : dir));
}

/** Runs a command in mount and pid namespaces of its own. Making the real mounts is also the test of whether they work. */
export async function runMounted(
  slot: Slot,
  mounts: Mounts,
  argv: readonly string[],
  bounds: Bounds,
): Promise<BoundedRun> {
  const { unshare, mount } = programs() ?? { unshare: "unshare", mount: "mount" };
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  let complaint = "";
  // Root needs no user namespace, and within one could not write the files of other users.
  for (const asUser of uid === 0 ? [false, true] : [true]) {
    const control = writeMountTable(slot, mounts);
    const run = await runBounded(
      [
        ...[unshare, ...(asUser ? ["-Ur"] : []), "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"],
        ...["/bin/sh", "-c", MOUNT, "dojo", control, mount],
        ...(uid === 0 ? [] : [unshare, "-U", `--map-user=${uid}`, `--map-group=${gid}`]),
        ...["/bin/sh", "-c", ENTER, "dojo", bounds.cwd, ...argv],
      ],
      // The command's folder may exist only once the mounts are made.
      { ...bounds, cwd: control },
    );
    const hasStarted = existsSync(join(control, "ready"));
    // An overlay leaves folders with no permissions, which would keep the user's own `rm -rf` from clearing the cache.
    remove(control);
    if (run.timedOut || hasStarted) return run;
    complaint = run.output.trim().split("\n")[0] ?? "";
  }
  throw new MountRefused(complaint);
}

/** One `mount -a` makes them all, however many packages a workspace has. */
function writeMountTable(slot: Slot, mounts: Mounts): string {
  const control = join(slot.dir, "mounts");
  remove(control);
  mkdirSync(control);
  const table: string[][] = [];
  for (const [n, visible] of visibleObjectDirs(slot, mounts).entries()) {
    const dir = mounts.objectDirs[n] ?? visible;
    if (dir === visible) continue;
    mkdirSync(visible, { recursive: true });
    table.push([dir, visible, "none", "bind,ro"]);
  }
  const { folders = [], files = [], buildCaches = [], hidden = [], outside = [] } = mounts.ignored ?? {};
  const overlay = (source: string, target: string, upper: string): void => {
    const n = table.length;
    for (const folder of [upper, join(control, `work${n}`)]) mkdirSync(folder, { recursive: true });
    // Relative names keep the commas and colons of real paths out of the options.
    symlinkSync(source, join(control, `lower${n}`));
    symlinkSync(upper, join(control, `upper${n}`));
    table.push([
      "overlay",
      target,
      "overlay",
      `lowerdir=lower${n},upperdir=upper${n},workdir=work${n},userxattr,volatile`,
    ]);
  };
  const [inCheckout, inReality] = [
    (path: string) => join(mounts.checkout, path),
    (path: string) => join(slot.root, path),
  ];
  for (const { path, source } of mounts.overlays) overlay(source, inReality(path), upperOf(slot, path));
  for (const source of new Set([...mounts.outside, ...outside])) overlay(source, source, upperOf(slot, source));
  for (const path of folders) overlay(inCheckout(path), inReality(path), upperOf(slot, path));
  for (const path of buildCaches) overlay(inCheckout(path), inReality(path), join(buildLayersOf(slot), path));
  // Only a folder can be overlaid, so a file is bound from an overlay of its folder, made off to the side.
  const asideOf = (folder: string): string => join(control, shortDigest(folder));
  for (const folder of new Set(files.map(folderOf))) {
    mkdirSync(asideOf(folder));
    overlay(inCheckout(folder), asideOf(folder), upperOf(slot, `${folder}/.`));
  }
  for (const path of files) table.push([join(asideOf(folderOf(path)), nameOf(path)), inReality(path), "none", "bind"]);
  for (const [n, path] of hidden.entries()) {
    const [stats, blank] = [lstatSync(inCheckout(path), { throwIfNoEntry: false }), join(control, `blank${n}`)];
    if (stats?.isDirectory()) mkdirSync(blank);
    else if (stats?.isFile()) writeFileSync(blank, "");
    else continue;
    table.push([blank, inReality(path), "none", "bind"]);
  }
  table.push([slot.root, mounts.checkout, "none", "rbind"]);
  writeFileSync(join(control, "fstab"), table.map((fields) => `${fields.map(escapeField).join(" ")}\n`).join(""));
  return control;
}

function escapeField(field: string): string {
  return field.replace(/[ \t\n\r\v\f\\]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`);
}

function programs(): { unshare: string; mount: string } | undefined {
  const [unshare, mount] = [which("unshare", "/"), which("mount", "/")];
  return unshare && mount ? { unshare, mount } : undefined;
}
