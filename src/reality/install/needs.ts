import { statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../../core/files.ts";
import { folderOf, inFolder, isWithin } from "../../core/paths.ts";
import { ECOSYSTEMS } from "../../ecosystems/index.ts";
import type { Dependency, Packages } from "../../ecosystems/packages.ts";
import type { TreeFiles } from "../../git/reader.ts";
import { startsRunnerOf } from "../../runners/index.ts";
import type { Call } from "../../shell/calls.ts";
import { findLockfiles, isPackagePatch, type Lockfile, type LockfileSearch } from "./lockfiles.ts";

/** An install that one arm needs because the user's does not match its lockfile. */
export interface InstallNeed {
  lockfile: Lockfile;
  /** The ids of the files that decide what gets installed. */
  inputs: string;
  /** The user's folders that the install stands in for. */
  replaces: Dependency[];
  /** Present where manifests decide the install, since no lockfile changed with them. */
  manifests?: string[];
  /** The user's install has all that the arm asks for, and only more. */
  onlyRemoves?: boolean;
}

export interface InstallFacts extends LockfileSearch {
  root: string;
  calls: readonly Call[];
  checkout: TreeFiles;
}

export async function installNeeds(facts: InstallFacts, arm: TreeFiles): Promise<InstallNeed[]> {
  const needs: InstallNeed[] = [];
  for (const lockfile of await findLockfiles(facts, arm)) {
    const need = await needOf(facts, arm, lockfile);
    if (need) needs.push(need);
  }
  return needs;
}

async function needOf(facts: InstallFacts, arm: TreeFiles, lockfile: Lockfile): Promise<InstallNeed | undefined> {
  const { packages, manager } = lockfile;
  if (installsAnyway(packages, facts.calls)) return undefined;
  const project = folderOf(lockfile.path);
  const runsInProject = isWithin(facts.folder, project);
  const patches = packages.patchesFolder && inFolder(project, packages.patchesFolder);
  const inputsOf = async (files: TreeFiles): Promise<string> =>
    `${await files.id(lockfile.path)} ${patches ? await files.id(patches) : ""}`;
  const inputs = await inputsOf(arm);
  const owned = facts.installed.filter((each) => isWithin(each.path, project) && packages.owns(each));
  const main = owned.find(({ path }) => folderOf(path) === project);
  if (main === undefined) {
    const isNeeded = runsInProject && (await needsFirstInstall(packages, project, facts.calls, arm));
    return isNeeded ? { lockfile, inputs, replaces: owned } : undefined;
  }

  const inCheckout = inputs === (await inputsOf(facts.checkout));
  const inPatches = facts.changed.filter((path) => patches && isWithin(path, patches));
  const patched = inPatches.some(isPackagePatch);
  const onlyRemoves =
    !inCheckout && !patched && keepsEveryLine(await arm.text(lockfile.path), await facts.checkout.text(lockfile.path));
  const need = { lockfile, inputs, onlyRemoves, replaces: packages.fillsSubfolders ? owned : [main] };
  const disputed = !inCheckout || patched || facts.changed.includes(lockfile.path);
  if (!patched && (disputed || (manager.hasExactRecords && runsInProject))) {
    const installed = manager.matches?.(await arm.text(lockfile.path), join(facts.root, project), disputed);
    if (installed !== undefined) return installed ? undefined : need;
  }
  if (!disputed) return undefined;
  // The user's install is the checkout's only if it was made after the files that decide it were last written.
  const inputPaths = [lockfile.path, ...(patched ? inPatches : [])];
  const installedAt = newest(manager.installRecords(main.source)) || newest([main.source]);
  return inCheckout && installedAt >= newest(inputPaths.map((path) => join(facts.root, path))) ? undefined : need;
}

/** Whether one list of dependencies only adds to another. */
export function keepsEveryLine(before = "", after = ""): boolean {
  const linesOf = (text: string): string[] => text.split("\n").map((line) => line.replace(/(?:^|\s)#.*|,$/, "").trim());
  const kept = new Set(["", ...linesOf(after)]);
  return linesOf(before).every((line) => kept.has(line));
}

export function installsAnyway({ installCall }: Packages, calls: readonly Call[]): boolean {
  return calls.some(({ name, args }) => installCall.test([name, ...args].join(" ")));
}

export async function needsFirstInstall(
  packages: Packages,
  project: string,
  calls: readonly Call[],
  arm: TreeFiles,
): Promise<boolean> {
  const { firstInstall } = packages;
  const ecosystem = ECOSYSTEMS.find((each) => each.packages === packages);
  if (firstInstall === undefined || ecosystem === undefined) return false;
  const isUsed = calls.some((call) => firstInstall.usesPackages(call) || startsRunnerOf(ecosystem.name, call));
  return isUsed && firstInstall.declaresPackages(project, arm);
}

export function newest(paths: readonly string[]): number {
  return Math.max(0, ...paths.map((path) => ifPresent(() => statSync(path))?.mtimeMs ?? 0));
}
