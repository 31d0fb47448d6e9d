import { join } from "node:path";
import { folderOf, inFolder, isWithin, nameOf } from "../../core/paths.ts";
import { PACKAGES } from "../../ecosystems/index.ts";
import type { ManifestInstall, Packages, Requirement } from "../../ecosystems/packages.ts";
import type { ListedFiles, TreeFiles } from "../../git/reader.ts";
import { type InstallFacts, type InstallNeed, installsAnyway, needsFirstInstall, newest } from "./needs.ts";

/** The packages whose requirements differ between two versions of a manifest. */
export function differingRequirements({ requirementsIn }: ManifestInstall, one = "", other = ""): string[] {
  const [a, b] = [requirementsIn(one), requirementsIn(other)];
  return [...new Set([...a.keys(), ...b.keys()])].filter((name) => a.get(name)?.text !== b.get(name)?.text);
}

/** The installs that an arm needs for manifests whose dependencies the patch changes, where it changes no lockfile. */
export async function manifestNeeds(facts: InstallFacts, arm: ListedFiles, other: TreeFiles): Promise<InstallNeed[]> {
  const needs: InstallNeed[] = [];
  for (const packages of PACKAGES) {
    const { manifestInstall } = packages;
    if (manifestInstall === undefined || installsAnyway(packages, facts.calls)) continue;
    const installed = facts.installed.filter(packages.owns);
    const byProject = new Map<string, Map<string, string[]>>();
    for (const path of facts.changed.filter((each) => nameOf(each) === packages.manifest)) {
      const own = await arm.text(path);
      const names = own === undefined ? [] : differingRequirements(manifestInstall, own, await other.text(path));
      if (names.length === 0) continue;
      const project = await manifestInstall.projectOf(folderOf(path), arm, installed);
      byProject.set(project, (byProject.get(project) ?? new Map<string, string[]>()).set(path, names));
    }
    for (const [project, changes] of byProject) {
      const need = await needOf(facts, arm, { packages, manifestInstall, project, changes });
      if (need) needs.push(need);
    }
  }
  return needs;
}

interface ChangedProject {
  packages: Packages;
  manifestInstall: ManifestInstall;
  project: string;
  /** The names of the packages in dispute, by manifest. */
  changes: Map<string, string[]>;
}

async function needOf(
  facts: InstallFacts,
  arm: ListedFiles,
  { packages, manifestInstall, project, changes }: ChangedProject,
): Promise<InstallNeed | undefined> {
  const lockfiles = packages.managers.flatMap(({ lockfiles }) => lockfiles.map((name) => inFolder(project, name)));
  for (const path of lockfiles) if (facts.changed.includes(path) && (await arm.id(path))) return undefined;
  const installed = facts.installed.filter((each) => isWithin(each.path, project) && packages.owns(each));
  const main = installed.find(({ path }) => folderOf(path) === project);
  if (!main && !(isWithin(facts.folder, project) && (await needsFirstInstall(packages, project, facts.calls, arm))))
    return undefined;

  const unmet: (Requirement | undefined)[] = [];
  for (const [path, names] of changes) {
    const requirements = manifestInstall.requirementsIn((await arm.text(path)) ?? "");
    const place = { folder: folderOf(path), project, installed };
    // The user's install is the checkout's only if it was made after the manifest was last written.
    const isCheckouts =
      main !== undefined &&
      (await arm.id(path)) === (await facts.checkout.id(path)) &&
      newest([main.source, ...packages.managers.flatMap(({ installRecords }) => installRecords(main.source))]) >=
        newest([join(facts.root, path)]);
    for (const name of names) {
      const requirement = requirements.get(name);
      if (!((await manifestInstall.isMet(name, requirement, place)) ?? isCheckouts)) unmet.push(requirement);
    }
  }
  if (unmet.length === 0) return undefined;
  const asked = unmet.filter((each) => each !== undefined);
  const manager = await manifestInstall.managerFor(asked, { folder: project, project, installed }, arm);
  const manifests = [...changes.keys()];
  const deciding = [inFolder(project, packages.manifest), ...manifests, ...lockfiles];
  return {
    lockfile: { path: inFolder(project, packages.manifest), packages, manager },
    inputs: (await Promise.all(deciding.map(arm.id))).join(" "),
    replaces: packages.fillsSubfolders || !main ? installed : [main],
    manifests,
    onlyRemoves: main !== undefined && asked.length === 0,
  };
}
