import { nameOf } from "../core/paths.ts";
import { PACKAGES } from "../ecosystems/index.ts";
import { OTHER_LOCKFILES } from "../ecosystems/others.ts";
import { filesOf } from "../git/reader.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { RealityPair } from "./reality-pair.ts";
import type { TrialSpec } from "./spec.ts";

/** Changed lists of dependencies for which no arm could be given an install of its own. */
export async function uninstallable(
  { reader }: Checkout,
  { diff, inputs }: TrialSpec,
  realityPair: RealityPair,
): Promise<string[]> {
  const patch = {
    changed: diff.files.map(({ path }) => path),
    before: filesOf(reader, inputs.baseline.tree),
    after: filesOf(reader, inputs.candidate.tree),
  };
  const paths: string[] = [];
  for (const path of patch.changed.filter((each) => !realityPair.installedFrom.has(each))) {
    const needs = await Promise.all(PACKAGES.map(({ needsUnmadeInstall }) => needsUnmadeInstall?.(path, patch)));
    if (needs.includes(true) || OTHER_LOCKFILES.includes(nameOf(path))) paths.push(path);
  }
  return paths;
}
