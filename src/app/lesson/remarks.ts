import type { Claim } from "../../core/lesson.ts";
import type { Conditions, Evidence } from "../../core/records.ts";
import type { TrialResult } from "../../core/result.ts";
import { listSome } from "../../core/words.ts";
import { filesOf } from "../../git/reader.ts";
import { Today } from "../../lesson/conditions.ts";
import { localPathPattern } from "../../lesson/privacy.ts";
import { matchesFile } from "../../lesson/scope.ts";
import { whyPrivate } from "../../sync/outbox.ts";
import { redactorFor } from "../secrets.ts";
import type { Checkout } from "../trial/checkout.ts";
import { failureOf } from "./failures.ts";

/** What the person who ran an attempt should know beside its outcome. */
export async function remarksOn(
  checkout: Checkout,
  claim: Claim,
  { outcome, conditions }: Evidence,
  result: TrialResult,
): Promise<string[]> {
  const { repository, store, snapshot, reader } = checkout;
  const { root } = repository;
  const paths = await new Today(root, store).paths();
  const idle = claim.scope.filter((glob) => !paths.some((path) => matchesFile(glob, path)));
  const privately = whyPrivate(claim, localPathPattern(root), redactorFor(root));
  const isDirty = (await reader.object(`${repository.head}^{tree}`))?.id !== snapshot.tree;
  const uncommitted = outcome === "proven" && !claim.fix ? await uncommittedAmong(checkout, claim, conditions) : [];
  return [
    ...onFailures(checkout, result, outcome),
    outcome === "refuted" &&
      isDirty &&
      "This rests on your uncommitted changes. If they are the cause, undo them and verify it again before you sync.",
    uncommitted.length > 0 &&
      `Commit ${listSome(uncommitted)}, or teammates will get advice about a file that they lack.`,
    idle.length > 0 && `No file matches the scope ${listSome(idle)}.`,
    privately && `\`dojo sync\` will not share this lesson: ${privately}.`,
  ].filter((remark) => typeof remark === "string");
}

function onFailures({ store }: Checkout, result: TrialResult, outcome: Evidence["outcome"]): (string | false)[] {
  const { contest, scores, sandbox } = result;
  if (contest === undefined || scores === undefined) return [];
  const how = (name: string, side: "old" | "new"): string | false => {
    const { run, lines } = failureOf(store, result, side);
    if (run?.timedOut) return `${name} failed by running out of time.`;
    return run !== undefined && lines.length > 0 && `${name} failed with: ${lines[0]}`;
  };
  // An `avoid` that is mistyped, or that only the sandbox stops, fails too.
  if (outcome === "proven") return [contest.avoid !== null && how("avoid", "old")];
  if (scores.prefer.failed > 0) {
    const walls =
      "The sandbox has no network, .env or home folder. If prefer needs one, use --no-sandbox with --reset, or the `sandbox_read` setting.";
    return [how("prefer", "new"), sandbox === true && walls];
  }
  const mayLinger = !sandbox && contest.reset === null && scores.avoid.failed < scores.avoid.runs;
  return [mayLinger && "If one run leaves outside state for the next, give a --reset command."];
}

async function uncommittedAmong(
  { reader, repository }: Checkout,
  { watch }: Claim,
  { files }: Conditions,
): Promise<string[]> {
  const named = Object.keys(files).filter((path) => !watch.includes(path));
  const ids = await Promise.all(named.map(filesOf(reader, repository.head ?? "").id));
  return named.filter((_, at) => ids[at] === undefined);
}
