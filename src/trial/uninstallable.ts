import { objectAt, parseObject } from "../core/json.ts";
import { folderOf, inFolder, nameOf, upwardFrom } from "../core/paths.ts";
import { filesOf } from "../git/reader.ts";
import { NODE_LOCKFILES } from "../reality/install/needs.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { RealityPair } from "./reality-pair.ts";
import type { TrialSpec } from "./spec.ts";

const UNMANAGED_LOCKFILE = /^(?:uv|poetry|Pipfile|Gemfile|composer|bun)\.lockb?$|requirements.*\.txt$/;

/** Changed lists of dependencies for which no arm could be given an install of its own. */
export async function uninstallable(
  { reader }: Checkout,
  { diff, inputs }: TrialSpec,
  realityPair: RealityPair,
): Promise<string[]> {
  const candidate = filesOf(reader, inputs.candidate.tree);
  const paths: string[] = [];
  for (const { path, old, new: now } of diff.files) {
    if (UNMANAGED_LOCKFILE.test(nameOf(path)) && !realityPair.installedFrom.has(path)) paths.push(path);
    if (nameOf(path) !== "package.json" || !old || !now) continue;
    const [before, after] = await Promise.all(
      [old, now].map(async ({ id }) => declaredPackages(await reader.text(id))),
    );
    const lockfiles = upwardFrom(folderOf(path)).flatMap((folder) =>
      NODE_LOCKFILES.map((name) => inFolder(folder, name)),
    );
    const lockChanged = diff.files.some((change) => lockfiles.includes(change.path));
    if (before !== after && !(lockChanged && (await Promise.all(lockfiles.map(candidate.id))).some(Boolean)))
      paths.push(path);
  }
  return paths;
}

function declaredPackages(text: string | undefined): string {
  const manifest = parseObject(text);
  return JSON.stringify(["dependencies", "devDependencies", "overrides"].map((key) => objectAt(manifest, key)));
}
