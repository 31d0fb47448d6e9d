import { folderOf, isWithin, nameOf } from "../core/paths.ts";
import { listSome } from "../core/words.ts";
import { ECOSYSTEMS } from "../ecosystems/index.ts";
import { OTHER_LOCKFILES } from "../ecosystems/others.ts";
import type { Packages, Patch } from "../ecosystems/packages.ts";
import { filesOf } from "../git/reader.ts";
import { differingRequirements } from "../reality/install/manifest-needs.ts";
import { installsAnyway, keepsEveryLine } from "../reality/install/needs.ts";
import { runnersOf } from "../runners/index.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { RealityPair } from "./reality-pair.ts";
import { allCalls, type TrialSpec } from "./spec.ts";

/** A changed list of dependencies for which no arm could be given an install of its own. */
export interface Uninstallable {
  path: string;
  /** `replaces` if the tests may meet another version than their arm asks for, `adds` if they may only miss a package. */
  effect: "replaces" | "adds" | "none";
}

/** These put an arm's own versions in use, or refuse to start. */
const CHECKS_VERSIONS = /\b(?:uv run|bundle (?:exec|install)|(?:composer|pipenv) (?:install|sync))\b/;

export async function uninstallable(
  { reader }: Checkout,
  spec: TrialSpec,
  realityPair: RealityPair,
): Promise<Uninstallable[]> {
  const { diff, inputs, resolved, settings } = spec;
  const patch = {
    changed: diff.files.map(({ path }) => path),
    before: filesOf(reader, inputs.baseline.tree),
    after: filesOf(reader, inputs.candidate.tree),
  };
  const runners = runnersOf(resolved.calls);
  const isChecked = CHECKS_VERSIONS.test([...resolved.lines, settings.setup].join("\n"));
  const serves = (path: string): boolean =>
    !isChecked && isWithin(inputs.folder, folderOf(path).replace(/(?:^|\/)requirements$/, ""));
  const found: Uninstallable[] = [];
  for (const path of patch.changed.filter((each) => !realityPair.installedFrom.has(each))) {
    if (OTHER_LOCKFILES.includes(nameOf(path)))
      found.push({ path, effect: serves(path) && runners.length === 0 ? await effectOfLines(path, patch) : "none" });
    for (const { name, packages } of ECOSYSTEMS) {
      if (packages === undefined || installsAnyway(packages, allCalls(spec))) continue;
      const hasInstall = realityPair.dependencies.new.some(packages.owns);
      const effect = (await packages.needsUnmadeInstall?.(path, patch))
        ? await effectOfLines(path, patch)
        : !hasInstall && !packages.firstInstall && (await effectOfManifest(path, patch, packages));
      const isUsed = serves(path) && (runners.length === 0 || runners.some(({ ecosystem }) => ecosystem === name));
      if (effect) found.push({ path, effect: isUsed ? effect : "none" });
    }
  }
  return found;
}

async function effectOfLines(path: string, { before, after }: Patch): Promise<Uninstallable["effect"]> {
  return keepsEveryLine(await before.text(path), await after.text(path)) ? "adds" : "replaces";
}

async function effectOfManifest(
  path: string,
  { before, after }: Patch,
  { manifest, manifestInstall }: Packages,
): Promise<Uninstallable["effect"] | undefined> {
  if (nameOf(path) !== manifest || manifestInstall === undefined) return undefined;
  const [old = "", now = ""] = await Promise.all([before.text(path), after.text(path)]);
  const names = differingRequirements(manifestInstall, old, now);
  if (names.length === 0) return undefined;
  const [had, has] = [manifestInstall.requirementsIn(old), manifestInstall.requirementsIn(now)];
  return names.some((name) => had.has(name) && has.has(name)) ? "replaces" : "adds";
}

/** A version that one arm does not ask for could explain any result. A package that was only added could not. */
export function noteUninstalled({ obstacles }: RealityPair, lists: readonly Uninstallable[]): void {
  const paths = lists.filter(({ effect }) => effect === "replaces").map(({ path }) => path);
  if (paths.length === 0 || obstacles.has("not-installed")) return;
  const remedy = "put an install command in the `setup` setting";
  obstacles.set(
    "not-installed",
    `the patch changes dependencies in ${listSome(paths)}, which Dojo cannot install here: ${remedy}`,
  );
}
