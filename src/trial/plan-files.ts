import { join } from "node:path";
import { readText } from "../core/files.ts";
import { nameOf } from "../core/paths.ts";
import { type Change, diffTrees } from "../git/trees.ts";
import { findCompilerState } from "../reality/ignored/compiler-state.ts";
import type { FilePlan } from "../reality/options.ts";
import type { UntrackedFiles } from "../reality/untracked-files.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { TrialSpecs } from "./spec.ts";

const SETS_LINE_ENDS = /^[^#\n]*\s(?:text|eol|crlf)\b.*/gm;

export async function planFiles(
  checkout: Checkout,
  specs: TrialSpecs,
  { ignored, dependencies }: UntrackedFiles,
): Promise<FilePlan> {
  const { repository, snapshot, objectStore } = checkout;
  const changes = new Map<string, Promise<Change[]>>();
  for (const { inputs, diff } of specs) {
    const undone = diff.files.map(({ path, old, new: now }) => ({ path, old: now, new: old }));
    if (inputs.candidate.tree === snapshot.tree) changes.set(inputs.baseline.tree, Promise.resolve(undone));
  }
  return {
    snapshot,
    ignored,
    compilerState: findCompilerState(repository.root, ignored, dependencies),
    // What is built from a held-out check is removed file by file, and the user's own would then show through.
    overlaysBuildCaches: specs[0].heldOut.length === 0,
    convertsLineEnds: await convertsLineEnds(checkout, specs),
    checkoutStats: new Map(),
    patched: new Set(specs.flatMap(({ diff }) => diff.files.map(({ path }) => path))),
    changesTo(tree) {
      const found = changes.get(tree) ?? diffTrees(objectStore, snapshot.tree, tree).then(({ files }) => files);
      changes.set(tree, found);
      return found;
    },
  };
}

/** False too for a patch that changes those very rules, since each arm must then show what its own rules do. */
async function convertsLineEnds(
  { repository, snapshot, gitState, reader }: Checkout,
  specs: TrialSpecs,
): Promise<boolean> {
  const rulesIn = (text = ""): string => `${text.match(SETS_LINE_ENDS) ?? ""}`;
  for (const change of specs
    .flatMap(({ diff }) => diff.files)
    .filter(({ path }) => nameOf(path) === ".gitattributes")) {
    const [old, now] = await Promise.all([change.old, change.new].map((entry) => entry && reader.text(entry.id)));
    if (rulesIn(old) !== rulesIn(now)) return false;
  }
  const files = [...gitState.attributeFiles, ...snapshot.attributeFiles.map((path) => join(repository.root, path))];
  return gitState.hasAutocrlf || files.some((file) => rulesIn(readText(file)) !== "");
}
