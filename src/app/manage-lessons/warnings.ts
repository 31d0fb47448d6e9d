import type { Claim } from "../../core/lesson.ts";
import type { Conditions, Evidence } from "../../core/records.ts";
import type { TrialResult } from "../../core/result.ts";
import { listSome } from "../../core/words.ts";
import { filesOf } from "../../git/reader.ts";
import { CurrentConditions } from "../../lesson/conditions.ts";
import { localPathPattern } from "../../lesson/privacy.ts";
import { matchesFile } from "../../lesson/scope.ts";
import { whyPrivate } from "../../sync/outbox.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { redactorFor } from "../../workspace/secrets.ts";
import { failureOf } from "./failures.ts";
import type { Unfairness } from "./proving.ts";

/** What the person who ran an attempt should know beside its outcome. */
export async function warningsFor(
  checkout: Checkout,
  claim: Claim,
  { outcome, conditions }: Evidence,
  result: TrialResult,
  unfairness: Unfairness | undefined,
): Promise<string[]> {
  const { repository, store } = checkout;
  const { root } = repository;
  const paths = await new CurrentConditions(root, store).paths();
  const idle = claim.scope.filter((glob) => !paths.some((path) => matchesFile(glob, path)));
  const privately = whyPrivate(claim, localPathPattern(root), redactorFor(root));
  const uncommitted = outcome === "proven" && !claim.fix ? await uncommittedAmong(checkout, claim, conditions) : [];
  return [
    ...onFailures(checkout, result, outcome, unfairness === undefined),
    unfairness && `This run was not fair to the lesson, so its status stays as it was. ${unfairness.remedy}`,
    uncommitted.length > 0 &&
      `Commit ${listSome(uncommitted)}, or teammates will get advice about a file that they lack.`,
    idle.length > 0 && `No file matches the scope ${listSome(idle)}.`,
    privately && `\`dojo sync\` will not share this lesson: ${privately}.`,
  ].filter((remark) => typeof remark === "string");
}

function onFailures(
  { store }: Checkout,
  result: TrialResult,
  outcome: Evidence["outcome"],
  hintsAtSandbox: boolean,
): (string | false)[] {
  const { contest, scores, sandbox } = result;
  if (contest === undefined || scores === undefined) return [];
  const how = (name: string, side: "old" | "new"): string | false => {
    const { run, lines } = failureOf(store, result, side);
    if (run?.timedOut) return `${name} failed by running out of time.`;
    return run !== undefined && lines.length > 0 && `${name} failed with: ${lines[0]}`;
  };
  // An `avoid` that is mistyped, or that only the sandbox stops, fails too.
  if (outcome === "proven") return [contest.avoid !== null && how("avoid", "old")];
  if (scores.prefer.rewrote)
    return [
      "If the change to those files is right, commit it and make a lesson of the patch. If they are only output, have Git ignore them. If rewriting them is the very advice, a person can `dojo lesson promote` it.",
    ];
  if (scores.prefer.failed > 0) {
    const sandboxNote =
      "The sandbox has no network, .env or home folder. If prefer needs one, use --no-sandbox with --reset, or the `sandbox_read` setting.";
    return [how("prefer", "new"), sandbox === true && hintsAtSandbox && sandboxNote];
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
