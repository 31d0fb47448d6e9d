import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { readText } from "../core/files.ts";
import { folderOf, upwardFrom } from "../core/paths.ts";
import { isManifest } from "../git/manifests.ts";
import { filesOf } from "../git/reader.ts";
import { compilesInDaemon, dependsOnDaemon, namesDaemon } from "../reality/daemons.ts";
import type { PathPlan } from "../reality/options.ts";
import type { Manifest } from "../reality/siblings.ts";
import type { UntrackedFiles } from "../reality/untracked-files.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { findOutsideBuilds } from "./outside-builds.ts";
import type { RunOptions, TrialSpecs } from "./spec.ts";

/** `scripts` are the texts of all that the command runs. */
export function planPath(
  checkout: Checkout,
  specs: TrialSpecs,
  untrackedFiles: UntrackedFiles,
  scripts: readonly string[],
  options: RunOptions,
): PathPlan {
  const { repository, snapshot } = checkout;
  const [{ inputs }] = specs;
  const near = new Set(specs.flatMap(({ resolved }) => resolved.calls.flatMap(({ folder }) => upwardFrom(folder))));
  const usesDaemon = (): boolean =>
    scripts.some(namesDaemon) ||
    compilesInDaemon(process.env) ||
    snapshot.manifests
      .filter((path) => near.has(folderOf(path)))
      .some((path) => dependsOnDaemon(readText(join(repository.root, path)) ?? ""));
  // At the checkout's path, both arms and the user would share such a folder.
  const { present, makesOne } = findOutsideBuilds(repository.root, inputs.folder, inputs.sandbox ? [] : scripts);
  let siblings: Promise<string[]> | undefined;
  return {
    // A sandbox reaches no daemon, and writes nothing beside the checkout.
    needsOwnPath: !inputs.sandbox && (usesDaemon() || makesOne),
    outsideBuilds: present,
    // On a worker, what lies beside the checkout belongs to other clients.
    siblings: () =>
      (siblings ??= options.firstInstall ? Promise.resolve([]) : siblingsOf(checkout, specs, untrackedFiles)),
  };
}

async function siblingsOf(
  { repository, snapshot, reader }: Checkout,
  specs: TrialSpecs,
  { dependencies, carried }: UntrackedFiles,
): Promise<string[]> {
  const { findSiblings, installedLinks } = await import("../reality/siblings.ts");
  const { root, head = "" } = repository;
  const onDisk = (path: string): Manifest => [path, readText(join(root, path)) ?? ""];
  const inTree = (tree: string, paths: readonly string[]): Promise<Manifest>[] =>
    paths.map(async (path): Promise<Manifest> => [path, (await filesOf(reader, tree).text(path)) ?? ""]);
  const ignored = carried.filter(isManifest).map(onDisk);
  const links = installedLinks(root, dependencies);
  // A patch must not open a folder to the sandbox by naming it.
  if (specs[0].inputs.sandbox)
    return findSiblings(root, [...ignored, ...(await Promise.all(inTree(head, snapshot.manifests)))], links);
  const changed = specs.flatMap(({ inputs, diff }) => {
    const paths = diff.files.map(({ path }) => path).filter(isManifest);
    return [...inTree(inputs.baseline.tree, paths), ...inTree(inputs.candidate.tree, paths)];
  });
  const manifests = [...ignored, ...snapshot.manifests.map(onDisk), ...(await Promise.all(changed))];
  const named = await findSiblings(root, manifests, [...links, ...snapshot.symlinks.map((path) => join(root, path))]);
  return dependencies.some(({ path }) => path === "node_modules") ? named : [...named, ...modulesAbove(root)];
}

/** Node looks for a package in each folder above, as for a repository that is one member of a workspace. */
function modulesAbove(folder: string): string[] {
  const above = dirname(folder);
  if (above === folder) return [];
  return existsSync(join(above, "node_modules")) ? [join(above, "node_modules")] : modulesAbove(above);
}
