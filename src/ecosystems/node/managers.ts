import { join } from "node:path";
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

const npm: PackageManager = {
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
