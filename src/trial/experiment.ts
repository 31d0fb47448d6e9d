import { isFull, ranOutOfSpace } from "../core/disk.ts";
import type { RankedResult, TrialResult, Verdict } from "../core/result.ts";
import { together } from "../core/settle-all.ts";
import { filesOf } from "../git/reader.ts";
import { diffSize } from "../git/trees.ts";
import { type Redact, secretsShownIn } from "../process/redact.ts";
import { cacheFull } from "../reality/space.ts";
import { type Belongings, belongingsOf, withoutEnvFiles } from "../reality/untracked-files.ts";
import { commandLine } from "../shell/quote.ts";
import type { StoredTrial } from "../store/trials.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { alsoMasking, redactorFor } from "../workspace/secrets.ts";
import { examine, examineUnderChaos } from "./examine.ts";
import { Laboratory } from "./reality-pair.ts";
import type { RunnerParts } from "./runner.ts";
import type { Case, RunOptions } from "./spec.ts";

const BEST_FIRST: Verdict[] = ["improved", "partial", "unchanged", "review", "inconclusive", "failing", "regressed"];

/** What the candidates of one trial share. */
export interface Setting {
  checkout: Checkout;
  /** By the candidate's tree. */
  diffSizes: ReadonlyMap<string, number>;
  belongings: Belongings;
  redact: Redact;
  sharedRuns: RunnerParts["sharedRuns"];
  keep: boolean;
  id: string | undefined;
  replayOf: StoredTrial | undefined;
}

export type Cases = [Case, ...Case[]];

/** Runs each candidate to a verdict and records it. A replay names the trial that it repeats. */
export function experiment(
  checkout: Checkout,
  cases: Cases,
  options: RunOptions,
  replayOf?: StoredTrial,
): Promise<RankedResult> {
  // Counting a large change's lines takes about as long as writing its files, so the two overlap.
  const sizes = together(
    cases.map(
      async ({ question: { baseline, candidate } }): Promise<[string, number]> => [
        candidate.tree,
        await diffSize(checkout.vault, baseline.tree, candidate.tree),
      ],
    ),
  );
  sizes.catch(() => undefined);
  return withLaboratories(checkout, cases, options, async (staged, belongings, redact) => {
    const setting = {
      checkout,
      diffSizes: new Map(await sizes),
      belongings,
      redact,
      sharedRuns: new Map(),
      keep: options.keep ?? false,
      id: options.newId,
      replayOf,
    };
    const { chaos } = cases[0].question;
    const results =
      chaos && !chaos.calm
        ? await examineUnderChaos(setting, staged, options)
        : await examine(setting, staged, options);
    results.sort(byMerit);
    const best = results[0] as TrialResult;
    return results.length === 1 ? best : { ...best, candidates: results };
  });
}

export function byMerit(a: TrialResult, b: TrialResult): number {
  return BEST_FIRST.indexOf(a.verdict) - BEST_FIRST.indexOf(b.verdict) || a.diffSize - b.diffSize;
}

export interface Staged {
  trial: Case;
  laboratory: Laboratory;
}

/** Claims and fills a reality for each candidate and one for their baseline, and releases them afterwards. */
export async function withLaboratories<T>(
  checkout: Checkout,
  cases: Cases,
  options: RunOptions,
  use: (staged: [Staged, ...Staged[]], belongings: Belongings, redact: Redact) => Promise<T>,
): Promise<T> {
  const { repository, snapshot, reader } = checkout;
  const isTracked = async (path: string): Promise<boolean> =>
    (await filesOf(reader, snapshot.tree).id(path)) !== undefined;
  const [first, ...rivals] = cases;
  const belongings = await belongingsOf(repository, snapshot.leftOut, isTracked, first.settings.carry);
  const redact = alsoMasking(
    redactorFor(repository.root, [...belongings.carried, ...snapshot.variableFiles]),
    secretsShownIn(commandLine(first.question.command)),
  );
  options.onProgress?.({ activity: "preparing realities" });
  const sandbox = first.question.sandbox
    ? await (await import("./sandbox-setup.ts")).sandboxFor(checkout, first, belongings, redact)
    : undefined;
  if (sandbox) belongings.carried = withoutEnvFiles(belongings.carried);
  const host = new Laboratory(checkout, first, belongings, { ...options, sandbox });
  const staged: [Staged, ...Staged[]] = [{ trial: first, laboratory: host }];
  try {
    for (const trial of rivals)
      staged.push({ trial, laboratory: new Laboratory(checkout, trial, belongings, { ...options, sandbox }, host) });
    for (const { laboratory } of staged) await laboratory.prepare(belongings.dependencies, redact);
    return await use(staged, belongings, redact);
  } catch (error) {
    // Releasing the realities makes room again, which would hide where it ran out.
    throw ranOutOfSpace(error) && isFull(checkout.cache) ? cacheFull(checkout.cache) : error;
  } finally {
    for (const { laboratory } of staged.toReversed()) await laboratory.close();
  }
}
