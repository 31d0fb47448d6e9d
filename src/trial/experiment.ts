import { isFull, ranOutOfSpace } from "../core/disk.ts";
import type { RankedResult, TrialResult, Verdict } from "../core/result.ts";
import { settleAll } from "../core/settle-all.ts";
import { filesOf } from "../git/reader.ts";
import { diffSize } from "../git/trees.ts";
import { type Redact, secretsShownIn } from "../process/redact.ts";
import { cacheFull } from "../reality/space.ts";
import { classifyUntracked, type UntrackedFiles, withoutEnvFiles } from "../reality/untracked-files.ts";
import { commandLine } from "../shell/quote.ts";
import type { StoredTrial } from "../store/trials.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { alsoMasking, redactorFor } from "../workspace/secrets.ts";
import { examine, examineUnderChaos } from "./examine.ts";
import { RealityPair } from "./reality-pair.ts";
import type { RunnerParts } from "./runner.ts";
import type { RunOptions, TrialSpec } from "./spec.ts";

const BEST_FIRST: Verdict[] = ["improved", "partial", "unchanged", "review", "inconclusive", "failing", "regressed"];

/** What the candidates of one trial share. */
export interface Setting {
  checkout: Checkout;
  /** By the candidate's tree. */
  diffSizes: ReadonlyMap<string, number>;
  untrackedFiles: UntrackedFiles;
  redact: Redact;
  sharedRuns: RunnerParts["sharedRuns"];
  keep: boolean;
  id: string | undefined;
  replayOf: StoredTrial | undefined;
}

export type Cases = [TrialSpec, ...TrialSpec[]];

/** Runs each candidate to a verdict and records it. A replay names the trial that it repeats. */
export function experiment(
  checkout: Checkout,
  cases: Cases,
  options: RunOptions,
  replayOf?: StoredTrial,
): Promise<RankedResult> {
  // Counting a large change's lines takes about as long as writing its files, so the two overlap.
  const sizes = settleAll(
    cases.map(
      async ({ question: { baseline, candidate } }): Promise<[string, number]> => [
        candidate.tree,
        await diffSize(checkout.objectStore, baseline.tree, candidate.tree),
      ],
    ),
  );
  sizes.catch(() => undefined);
  return withLaboratories(checkout, cases, options, async (staged, untrackedFiles, redact) => {
    const setting = {
      checkout,
      diffSizes: new Map(await sizes),
      untrackedFiles,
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
  trial: TrialSpec;
  realityPair: RealityPair;
}

/** Claims and fills a reality for each candidate and one for their baseline, and releases them afterwards. */
export async function withLaboratories<T>(
  checkout: Checkout,
  cases: Cases,
  options: RunOptions,
  use: (staged: [Staged, ...Staged[]], untrackedFiles: UntrackedFiles, redact: Redact) => Promise<T>,
): Promise<T> {
  const { repository, snapshot, reader } = checkout;
  const isTracked = async (path: string): Promise<boolean> =>
    (await filesOf(reader, snapshot.tree).id(path)) !== undefined;
  const [first, ...rivals] = cases;
  const untrackedFiles = await classifyUntracked(repository, snapshot.leftOut, isTracked, first.settings.carry);
  const redact = alsoMasking(
    redactorFor(repository.root, [...untrackedFiles.carried, ...snapshot.variableFiles]),
    secretsShownIn(commandLine(first.question.command)),
  );
  options.onProgress?.({ activity: "preparing realities" });
  const sandbox = first.question.sandbox
    ? await (await import("./sandbox-setup.ts")).sandboxFor(checkout, first, untrackedFiles, redact)
    : undefined;
  if (sandbox) untrackedFiles.carried = withoutEnvFiles(untrackedFiles.carried);
  const host = new RealityPair(checkout, first, untrackedFiles, { ...options, sandbox });
  const staged: [Staged, ...Staged[]] = [{ trial: first, realityPair: host }];
  try {
    for (const trial of rivals)
      staged.push({
        trial,
        realityPair: new RealityPair(checkout, trial, untrackedFiles, { ...options, sandbox }, host),
      });
    for (const { realityPair } of staged) await realityPair.prepare(untrackedFiles.dependencies, redact);
    return await use(staged, untrackedFiles, redact);
  } catch (error) {
    // Releasing the realities makes room again, which would hide where it ran out.
    throw ranOutOfSpace(error) && isFull(checkout.cache) ? cacheFull(checkout.cache) : error;
  } finally {
    for (const { realityPair } of staged.toReversed()) await realityPair.close();
  }
}
