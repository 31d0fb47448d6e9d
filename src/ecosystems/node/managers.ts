import { join } from "node:path";
import { parseObject } from "../../core/json.ts";
import { inFolder, upwardFrom } from "../../core/paths.ts";
import type { TreeFiles } from "../../git/reader.ts";
import { which } from "../../process/which.ts";
import type { PackageManager } from "../packages.ts";
import { npmInstalled, pnpmInstalled, yarnInstalled } from "./install-records.ts";

export const pnpm: PackageManager = {
  lockfiles: ["pnpm-lock.yaml"],
  install: () => "pnpm install --frozen-lockfile --package-import-method=copy",
  installRecords: (source) => [join(source, ".modules.yaml")],
  matches: pnpmInstalled,
};

export const yarn: PackageManager = {
  lockfiles: ["yarn.lock"],
  install: () => "yarn install --frozen-lockfile",
  installRecords: (source) => [join(source, ".yarn-integrity"), join(source, ".yarn-state.yml")],
  matches: yarnInstalled,
};

export const npm: PackageManager = {
  lockfiles: ["npm-shrinkwrap.json", "package-lock.json"],
  install: () => "npm ci --include=dev",
  installRecords: (source) => [join(source, ".package-lock.json")],
  matches: npmInstalled,
  hasExactRecords: true,
};

export const MANAGERS = [pnpm, yarn, npm];
export const MANAGED_LOCKFILES = MANAGERS.flatMap(({ lockfiles }) => lockfiles);
/** Dojo cannot install from these. */
export const UNMANAGED_LOCKFILES = ["bun.lock", "bun.lockb"];

/** The program that runs a package's scripts. A workspace names it at its root. */
export async function managerFor(folder: string, files: TreeFiles): Promise<string> {
  for (const each of upwardFrom(folder)) {
    const has = async (names: readonly string[]): Promise<boolean> =>
      (await Promise.all(names.map((name) => files.id(inFolder(each, name))))).some(Boolean);
    const manifest = parseObject(await files.text(inFolder(each, "package.json")));
    let name = /^(pnpm|yarn)@/.exec(String(manifest?.packageManager))?.[1];
    if (await has([...pnpm.lockfiles, "pnpm-workspace.yaml"])) name ??= "pnpm";
    if (await has(yarn.lockfiles)) name ??= "yarn";
    if (await has(npm.lockfiles)) name ??= "npm";
    if (name !== undefined) return which(name, "/") ? name : "npm";
  }
  return "npm";
}
