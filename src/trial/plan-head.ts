import { inFolder, upwardFrom } from "../core/paths.ts";
import { filesOf } from "../git/reader.ts";
import type { Change } from "../git/trees.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { RunOptions, TrialSpecs } from "./spec.ts";

/**
 * What HEAD is in a reality. `own` is the user's own commit, with the patch staged. `committed` holds the cell's files.
 * `changed` differs from them in the patch's files, in every cell.
 */
export type HeadPlan = { kind: "own" | "committed" } | { kind: "changed"; base: string; changes: readonly Change[] };

const CHOOSES_BY_CHANGES = [
  /--(?:only-?changed|changed|last-?commit|picked|affected)/i,
  /\bjest\b.* -o\b|\bnx affected\b|\blerna\b.* --since\b|(?:--filter|-F)[= ]\S*\[/,
  /\bgit diff\b.*--name-only.*\|\s*(?:grep|xargs)|\$\(git diff\b.*--name-only/,
];
const CHOOSES_IN_SETTINGS =
  /\b(?:onlyChanged|lastCommit|changedSince|changed)["']?\s*:\s*(?:true|["'](?:HEAD|origin|ma))/;
const RUNNER_SETTINGS = /^(?:package\.json|(?:jest|vitest|vite)\.config\.\w+)$/;
/** These would notice a staged patch, or undo it. */
const WANTS_CLEAN =
  /\bgit (?:status|stash|reset --hard|diff-index|diff\b.*(?:HEAD|--cached|--staged))|\bcargo (?:package|publish)\b/;

/** `scripts` are the texts of all that the command runs. */
export async function planHead(
  checkout: Checkout,
  specs: TrialSpecs,
  scripts: readonly string[],
  { forProposer }: RunOptions,
): Promise<HeadPlan> {
  const [{ inputs }] = specs;
  const mentions = (pattern: RegExp): boolean => scripts.some((script) => pattern.test(script));
  const changes = specs.flatMap(({ diff }) => diff.files);
  // A `git reset` by an agent must not undo the work that it starts from.
  if (forProposer) return { kind: "committed" };
  const chooses = CHOOSES_BY_CHANGES.some(mentions) || (await choosesInSettings(checkout, specs));
  if (chooses && changes.length > 0) return { kind: "changed", base: inputs.baseline.commit, changes };
  const isUncommitted = specs.every((spec) => spec.inputs.candidate.commit === inputs.baseline.commit);
  // A reality holds a submodule's files as its own, which no real commit does.
  const isOwn = isUncommitted && checkout.snapshot.submodules.length === 0 && !mentions(WANTS_CLEAN);
  return { kind: isOwn ? "own" : "committed" };
}

async function choosesInSettings({ reader }: Checkout, [{ inputs, resolved }]: TrialSpecs): Promise<boolean> {
  const files = filesOf(reader, inputs.baseline.tree);
  const calls = resolved.calls.filter(({ name }) => name === "jest" || name === "vitest");
  for (const folder of new Set(calls.flatMap((call) => upwardFrom(call.folder))))
    for (const name of (await files.entries(folder)).keys())
      if (RUNNER_SETTINGS.test(name) && CHOOSES_IN_SETTINGS.test((await files.text(inFolder(folder, name))) ?? ""))
        return true;
  return false;
}
