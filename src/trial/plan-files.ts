import { join } from "node:path";
import { readText } from "../core/files.ts";
import { isProse, nameOf } from "../core/paths.ts";
import { type Change, diffTrees } from "../git/trees.ts";
import { findCompilerState } from "../reality/ignored/compiler-state.ts";
import type { FilePlan } from "../reality/options.ts";
import type { UntrackedFiles } from "../reality/untracked-files.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { TrialSpec, TrialSpecs } from "./spec.ts";

const COMPILED_ALONE = /\.(?:c|cc|cpp|cxx)$/;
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
    rebuildsAll: specs.some((spec) => mayEscapeMake(spec, ignored)),
    patched: new Set(specs.flatMap(({ diff }) => diff.files.map(({ path }) => path))),
    changesTo(tree) {
      const found = changes.get(tree) ?? diffTrees(objectStore, snapshot.tree, tree).then(({ files }) => files);
      changes.set(tree, found);
      return found;
    },
  };
}

/** A hand-written Makefile seldom lists all that an output depends on: headers, flags, or which files a wildcard finds. */
function mayEscapeMake({ resolved, diff, inputs }: TrialSpec, ignored: UntrackedFiles["ignored"]): boolean {
  if (!resolved.calls.some(({ name }) => /^g?make$/.test(name))) return false;
  const isListed = ({ path, old, new: now }: Change): boolean =>
    isProse(path) || (old !== undefined && now !== undefined && (COMPILED_ALONE.test(path) || isOwnTest(path)));
  const isOwnTest = (path: string): boolean =>
    inputs.testFiles.includes(path) && !/makefile|\.(?:mk|h\w*)$/i.test(path);
  return !diff.files.every(isListed) && ignored.filesNamed(/^CMakeCache\.txt$/).length === 0;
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
