import type { Side } from "../core/cells.ts";
import { folderOf } from "../core/paths.ts";
import type { Dependency } from "../ecosystems/packages.ts";
import { filesOf } from "../git/reader.ts";
import { manifestNeeds } from "../reality/install/manifest-needs.ts";
import { type InstallNeed, installNeeds } from "../reality/install/needs.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { allCalls, type TrialSpec } from "./spec.ts";

export interface DependencyPlan {
  /** The user's dependencies, less those that the side's own tree tracks. */
  usable: Dependency[];
  /** The installs that must replace some of them. */
  needs: InstallNeed[];
}

/** What one side can use of the user's installed dependencies. */
export async function planDependencies(
  { reader, repository, snapshot }: Checkout,
  spec: TrialSpec,
  side: Side,
  installed: readonly Dependency[],
): Promise<DependencyPlan> {
  const { inputs, diff } = spec;
  const files = filesOf(reader, inputs.cells[`${side}/${side}`]);
  const tracked = await Promise.all(installed.map(({ path }) => files.id(path)));
  const usable = installed.filter((_, n) => tracked[n] === undefined);
  const facts = {
    root: repository.root,
    folder: inputs.folder,
    calls: allCalls(spec),
    installed: usable,
    changed: diff.files.map(({ path }) => path),
    checkout: filesOf(reader, snapshot.tree),
  };
  const other = filesOf(reader, side === "old" ? inputs.candidate.tree : inputs.baseline.tree);
  const byManifest = await manifestNeeds(facts, files, other);
  // A frozen install refuses a manifest that its lockfile does not match.
  const isReplaced = ({ lockfile: { path, packages } }: InstallNeed): boolean =>
    byManifest.some(
      ({ lockfile }) =>
        lockfile.packages === packages && !packages.amendsInstall && folderOf(lockfile.path) === folderOf(path),
    );
  const byLockfile = (await installNeeds(facts, files)).filter((need) => !isReplaced(need));
  return { usable, needs: [...byLockfile, ...byManifest] };
}
