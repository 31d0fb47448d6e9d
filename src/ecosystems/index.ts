import { nameOf } from "../core/paths.ts";
import type { Ecosystem } from "./ecosystem.ts";
import { go } from "./go/index.ts";
import { node } from "./node/index.ts";
import { OTHER_LOCKFILES, otherSandboxNeeds } from "./others.ts";
import { python } from "./python/index.ts";
import { rust } from "./rust/index.ts";

/** Where a folder is a project of several, the first gives its usual command. */
export const ECOSYSTEMS: readonly Ecosystem[] = [node, rust, go, python];

export const PACKAGES = ECOSYSTEMS.flatMap(({ packages }) => packages ?? []);
export const SANDBOX_NEEDS = [...ECOSYSTEMS.map(({ sandbox }) => sandbox), otherSandboxNeeds];
export const LOCKFILES = [...ECOSYSTEMS.flatMap(({ lockfiles }) => lockfiles), ...OTHER_LOCKFILES];

/** Tools that Dojo does not know name theirs in this way too. */
const ANY_LOCKFILE = /[.-]lock(?:\.json|\.yaml)?$/;

/** Whether a file is a lockfile, or a manifest from which packages are installed. */
export function isDependencyFile(path: string): boolean {
  const name = nameOf(path);
  return (
    LOCKFILES.includes(name) ||
    ANY_LOCKFILE.test(name) ||
    PACKAGES.some(
      ({ manifest, managers }) =>
        name === manifest || managers.some(({ extraLockfiles }) => extraLockfiles?.test(name)),
    )
  );
}
