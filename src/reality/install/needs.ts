import { statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../../core/files.ts";
import { objectAt, parseObject } from "../../core/json.ts";
import { folderOf, inFolder, isWithin, nameOf, upwardFrom } from "../../core/paths.ts";
import type { TreeFiles } from "../../git/reader.ts";
import type { Call } from "../../shell/calls.ts";
import type { Dependency } from "../untracked-files.ts";
import { installsItself, MANAGERS, type Manager, NPM } from "./managers.ts";

/** An install that one arm needs because the user's does not match its lockfile. */
export interface InstallNeed {
  manager: Manager;
  lockfile: string;
  /** The ids of the files that decide what gets installed. */
  inputs: string;
  /** The user's folders that the install stands in for. */
  replaces: Dependency[];
}

export interface InstallFacts {
  root: string;
  /** Where the command runs. */
  folder: string;
  calls: readonly Call[];
  installed: readonly Dependency[];
  /** The paths that differ between the two arms. */
  changed: readonly string[];
  checkout: TreeFiles;
}

export const NODE_LOCKFILES = ["pnpm-lock.yaml", "yarn.lock", "npm-shrinkwrap.json", "package-lock.json"];
const PYTHON_LOCKFILES = ["uv.lock", "poetry.lock", "requirements.txt"];
const NODE_PROGRAM = /^(?:npm|pnpm|yarn|node|tsx|tsc|jest|vitest|mocha|tape|ava|eslint)$/;
const PACKAGE_PATCH = /(?:^|\/)patches\/[^/]+\.patch$/;

export async function installNeeds(facts: InstallFacts, arm: TreeFiles): Promise<InstallNeed[]> {
  const needs: InstallNeed[] = [];
  for (const lockfile of await lockfilesOf(facts, arm)) {
    const manager = MANAGERS.find((each) => each.lockfile.test(nameOf(lockfile)));
    const need = manager && (await needOf(facts, arm, manager, lockfile));
    if (need) needs.push(need);
  }
  return needs;
}

/** Those of the projects that the command runs in, and any that the patch changes. */
async function lockfilesOf({ folder, changed, installed }: InstallFacts, arm: TreeFiles): Promise<string[]> {
  const near = changed.filter((path) => PACKAGE_PATCH.test(path)).map((path) => folderOf(folderOf(path)));
  const projects = new Set([...upwardFrom(folder), ...near, ...installed.map(({ path }) => folderOf(path))]);
  const present = async (paths: string[]): Promise<string[]> => {
    const ids = await Promise.all(paths.map(arm.id));
    return paths.filter((_, n) => ids[n] !== undefined);
  };
  const inProjects = await Promise.all(
    [...projects].flatMap((project) =>
      // A project has one manager of each kind, even where an old lockfile was left beside the live one.
      [NODE_LOCKFILES, PYTHON_LOCKFILES, ["go.mod"]].map(async (names) => {
        const found = await present(names.map((name) => inFolder(project, name)));
        return found.find((path) => changed.includes(path)) ?? found[0] ?? [];
      }),
    ),
  );
  const requirements = await present(
    changed.filter((path) => /requirements[^/]+\.txt$|[-_]requirements\.txt$/.test(path)),
  );
  return [...new Set([...inProjects.flat(), ...requirements])];
}

async function needOf(
  facts: InstallFacts,
  arm: TreeFiles,
  manager: Manager,
  lockfile: string,
): Promise<InstallNeed | undefined> {
  if (installsItself(manager, facts.calls)) return undefined;
  const project = folderOf(lockfile);
  const patches = inFolder(project, "patches");
  const isNode = NODE_LOCKFILES.includes(nameOf(lockfile));
  const inputsOf = async (files: TreeFiles): Promise<string> =>
    `${await files.id(lockfile)} ${isNode ? await files.id(patches) : ""}`;
  const inputs = await inputsOf(arm);
  const owned = facts.installed.filter((each) => isWithin(each.path, project) && manager.owns(each));
  const main = owned.find(({ path }) => folderOf(path) === project);
  if (main === undefined) {
    return isNode && (await needsFirstInstall(facts, arm, project))
      ? { manager, lockfile, inputs, replaces: owned }
      : undefined;
  }

  const need = { manager, lockfile, inputs, replaces: isNode ? owned : [main] };
  const inCheckout = inputs === (await inputsOf(facts.checkout));
  const patched = isNode && facts.changed.some((path) => isWithin(path, patches) && PACKAGE_PATCH.test(path));
  const disputed = !inCheckout || patched || facts.changed.includes(lockfile);
  const receipts = manager.receipts(main.source);
  // npm's record is exact enough to question an install even when every lockfile agrees, as after a `git pull`.
  if (!patched && (disputed || (manager === NPM && isWithin(facts.folder, project)))) {
    const installed = manager.matches?.(await arm.text(lockfile), join(facts.root, project), disputed);
    if (installed !== undefined) return installed ? undefined : need;
  }
  if (!disputed) return undefined;
  // The user's install is the checkout's only if it was made after the files that decide it were last written.
  const inputPaths = [lockfile, ...facts.changed.filter((path) => patched && isWithin(path, patches))];
  const installedAt = newest(receipts) || newest([main.source]);
  return inCheckout && installedAt >= newest(inputPaths.map((path) => join(facts.root, path))) ? undefined : need;
}

/** A fresh clone or worktree has no `node_modules` at all. */
async function needsFirstInstall({ folder, calls }: InstallFacts, arm: TreeFiles, project: string): Promise<boolean> {
  const usesNode = calls.some(({ program, name }) => NODE_PROGRAM.test(name) || program.includes("node_modules/"));
  if (!usesNode || !isWithin(folder, project)) return false;
  const manifest = parseObject(await arm.text(inFolder(project, "package.json")));
  const declares = ["dependencies", "devDependencies"].some((key) => Object.keys(objectAt(manifest, key)).length > 0);
  return (
    declares ||
    manifest?.workspaces !== undefined ||
    (await arm.id(inFolder(project, "pnpm-workspace.yaml"))) !== undefined
  );
}

function newest(paths: readonly string[]): number {
  return Math.max(0, ...paths.map((path) => ifPresent(() => statSync(path))?.mtimeMs ?? 0));
}
