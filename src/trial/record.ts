import { digest, freshId } from "../core/digest.ts";
import type { Finding, Observation } from "../core/evidence.ts";
import type { Notice, RunRecord, TrialInputs, TrialResult } from "../core/result.ts";
import { settleAll } from "../core/settle-all.ts";
import { count } from "../core/words.ts";
import { digestOfAllVariables } from "../fingerprint/fingerprint.ts";
import { keepObjects } from "../git/keep.ts";
import { diffSize } from "../git/trees.ts";
import { worktreeOf } from "../git/worktrees.ts";
import { commandLine } from "../shell/quote.ts";
import { addPair, earlierPairs, type StoredPair } from "../store/evidence.ts";
import { forgetPass, recallPass, rememberPass } from "../store/passing-runs.ts";
import { addRun } from "../store/runs.ts";
import { withSecretPlaces } from "../store/secret-places.ts";
import { finishTrial, type StoredTrial, startTrial } from "../store/trials.ts";
import { isGreen } from "../verdict/test-states.ts";
import { initialState, runsOf, type TrialState, wholeRunsOf } from "../verdict/trial-state.ts";
import { locateSecrets } from "../workspace/past-secrets.ts";
import { redactInputs } from "../workspace/secrets.ts";
import type { PreparedTrial } from "./context.ts";
import { fingerprintArms } from "./fingerprints.ts";
import type { StageHooks } from "./stage.ts";

const OUTDATED_EVIDENCE: Notice = {
  code: "evidence-outdated",
  message:
    "What an earlier trial found no longer shows, so something outside the fingerprint has changed. That evidence is dropped.",
};

/** One candidate's trial in the store: what earlier trials left for it, and what it adds. */
export class TrialRecord {
  readonly id: string;
  readonly notices: Notice[] = [];
  readonly earlierFindings: Finding[];
  /** The first of the seed's pairs that no earlier trial of these inputs has used. */
  readonly freshPair: number;
  /** A passing run of the baseline from an earlier trial. */
  readonly knownBaseline: Observation | undefined;
  /** Equal for two trials whose runs of the baseline are interchangeable. */
  readonly baselineKey: string;
  readonly #candidateKey: string;
  readonly #evidenceKey: string;

  static async open(trial: PreparedTrial, hooks: readonly StageHooks[]): Promise<TrialRecord> {
    const { spec, context } = trial;
    const { checkout, realityPair, untrackedFiles, redact } = context;
    const { baseline, candidate } = spec.inputs;
    const [inputs, fingerprints, secretPlaces, size] = await settleAll([
      redactInputs(redact, spec.inputs),
      fingerprintArms(checkout, spec, realityPair, untrackedFiles.carried, redact),
      locateSecrets(checkout, spec.inputs, redact),
      diffSize(checkout.objectStore, baseline.tree, candidate.tree),
      keepObjects(checkout.objectStore, candidate.tree, spec.diff),
    ]);
    const sharesRuns = !hooks.some(({ needsOwnRuns }) => needsOwnRuns);
    return new TrialRecord(trial, sharesRuns, inputs, withSecretPlaces(fingerprints, secretPlaces), size);
  }

  private constructor(
    private readonly trial: PreparedTrial,
    private readonly sharesRuns: boolean,
    /** As they are stored, with secrets masked. */
    readonly inputs: TrialInputs,
    readonly environments: StoredTrial["environments"],
    readonly diffSize: number,
  ) {
    const { spec, context } = trial;
    const { store } = context.checkout;
    const { command, cells, metric, baseline, candidate, repeat } = spec.inputs;
    this.id = context.options.newId ?? freshId();
    // The command is not masked here, since two that differ only in a password must not share evidence.
    const keyOf = (...parts: unknown[]): string =>
      digest(JSON.stringify([commandLine(command), spec.settings.junit, ...parts]));
    const conditions = { isolation: context.realityPair.isolation, variables: digestOfAllVariables() };
    this.#evidenceKey = keyOf(cells, metric, environments.baseline.digest, environments.candidate.digest);
    this.baselineKey = keyOf(baseline.tree, conditions, environments.baseline.digest);
    this.#candidateKey = keyOf(candidate.tree, conditions, environments.candidate.digest);

    const earlier = spec.replayOf ? [] : earlierPairs(store, this.#evidenceKey);
    this.earlierFindings = earlier.flatMap(({ findings }) => findings);
    this.freshPair = earlier.reduce((next, { number }) => Math.max(next, number + 1), 0);
    // Whoever asks again, or asks for more pairs, wants fresh runs.
    const reuses = sharesRuns && !spec.replayOf && earlier.length === 0 && repeat === 1;
    this.knownBaseline = reuses ? recallPass(store, this.baselineKey) : undefined;
    if (initialState(spec.inputs, this.earlierFindings).tallies.size > 0) {
      const message = `This question was asked before, so ${count(earlier.length, "earlier pair")} count too.`;
      this.notices.push({ code: "evidence-carried", message });
    }
  }

  start(firstPair: number): void {
    const { store, startedAt, repository } = this.trial.context.checkout;
    const { id, inputs: question, environments } = this;
    startTrial(
      store,
      { id, startedAt: startedAt.toISOString(), firstPair, question, environments },
      worktreeOf(repository),
    );
  }

  addRun(run: RunRecord): void {
    addRun(this.trial.context.checkout.store, this.id, run);
  }

  /** A replay adds no evidence. */
  addPair(pair: StoredPair): void {
    const { spec, context } = this.trial;
    if (!spec.replayOf) addPair(context.checkout.store, this.#evidenceKey, this.id, pair);
    if (pair.findings.some(({ outcome }) => outcome === "outdated") && !this.notices.includes(OUTDATED_EVIDENCE))
      this.notices.push(OUTDATED_EVIDENCE);
  }

  /** Today's candidate is often tomorrow's baseline, so a pass of either is remembered. */
  finish(result: TrialResult, state: TrialState): void {
    const { checkout, fallbacks } = this.trial.context;
    finishTrial(checkout.store, result);
    if (!this.sharesRuns) return;
    for (const [key, cell] of [
      [this.baselineKey, "old/old"],
      [this.#candidateKey, "new/new"],
    ] as const) {
      const fresh = wholeRunsOf(state, cell).findLast(({ reused }) => !reused);
      // After a fallback, the next trial would start with the mounts or probes under which this one failed.
      if (!runsOf(state, cell).every(isGreen) || fallbacks.notices.length > 0) forgetPass(checkout.store, key);
      else if (fresh) rememberPass(checkout.store, key, fresh);
    }
  }
}
