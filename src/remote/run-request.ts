import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { OWN_FIXTURES } from "../config/paths.ts";
import { remove } from "../core/files.ts";
import type { Progress, TrialResult } from "../core/result.ts";
import { requireHead } from "../git/refs.ts";
import { diffTrees } from "../git/trees.ts";
import { addPair, pairsOfTrial } from "../store/evidence.ts";
import { openStore, type Store } from "../store/open.ts";
import { runsOfTrial } from "../store/runs.ts";
import { findTrial, listTrials } from "../store/trials.ts";
import { runSpecs } from "../trial/run.ts";
import { resolveCommands, type TrialSpec } from "../trial/spec.ts";
import { resolveFixtures } from "../trial/stages/chaos-fixtures.ts";
import { type Checkout, withCheckout } from "../workspace/checkout.ts";
import { fetchTrees } from "./objects.ts";
import type { ClaimedJob } from "./queue/claimed-job.ts";
import type { RemoteProgress, RemoteResult } from "./reply-schema.ts";
import { type RemoteRequest, treesOf } from "./request-schema.ts";
import { withWorkerRepository } from "./worker-repository.ts";

/** What the worker's owner has decided. */
export interface Policy {
  sandbox: boolean;
  /** A baseline's install may run outside the sandbox, where it can download. */
  allowInstalls: boolean;
}

/** A store for one run of one job, so that an abandoned run leaves no evidence. It starts with the client's. */
export function openScratchStore(): Store {
  const store = openStore(":memory:");
  // The client's pairs come without their trials.
  store.pragma("foreign_keys = OFF");
  return store;
}

/** Runs a request through the ordinary engine, which records it in `store`. */
export function runRequest(
  claimedJob: ClaimedJob,
  request: RemoteRequest,
  policy: Policy,
  store: Store,
): Promise<{ result: TrialResult; receivedBytes: number }> {
  const { question, isolation, budgetMs } = request;
  for (const { key, ...pair } of request.earlier) addPair(store, key, "", pair);
  const onProgress = reporter(claimedJob, store);
  return withWorkerRepository(
    request.project,
    question.baseline.tree.length === 64 ? "sha256" : "sha1",
    async (cwd) => {
      onProgress({ activity: "receiving files" });
      const receivedBytes = await fetchTrees(cwd, treesOf(question), (objects) => claimedJob.fetch(objects));
      writeFixtures(join(cwd, OWN_FIXTURES), request.fixtures);
      const result = await withCheckout(cwd, async (checkout) =>
        runSpecs({ ...checkout, store }, [await specOf(checkout, request, policy)], {
          cwd,
          isolation,
          budgetMs,
          newId: request.trial,
          firstInstall: policy.allowInstalls || !policy.sandbox ? "outside" : "confined",
          signal: claimedJob.signal,
          onProgress,
        }),
      );
      return { result, receivedBytes };
    },
  );
}

/** Oldest first. */
export function resultsIn(store: Store, withRuns: boolean): RemoteResult[] {
  return listTrials(store, 2)
    .reverse()
    .map(({ id }) => {
      const { firstPair, environments, question, result } = findTrial(store, id);
      return {
        id,
        firstPair,
        environments,
        sandbox: question.sandbox ?? false,
        calm: question.chaos?.calm ?? false,
        fixtures: question.chaos?.fixtures ?? [],
        pairs: pairsOfTrial(store, id),
        runs: withRuns ? runsOfTrial(store, id) : [],
        // On a worker every install is an arm's own, which is not worth a note.
        findings: result && { ...result, notices: result.notices.filter(({ code }) => code !== "own-install") },
      };
    });
}

async function specOf(checkout: Checkout, request: RemoteRequest, policy: Policy): Promise<TrialSpec> {
  const { settings, overruled, uncommitted, displacesUsual } = request;
  const { baseline, candidate } = request.question;
  const commit = requireHead(checkout.repository);
  const fixtures = request.chaos.length > 0 ? await resolveFixtures(checkout, baseline.tree, request.chaos) : undefined;
  const inputs = {
    ...request.question,
    baseline: { ...baseline, commit },
    candidate: { ...candidate, commit },
    sandbox: policy.sandbox || request.question.sandbox === true,
    chaos: fixtures?.chaos,
  };
  const diff = await diffTrees(checkout.objectStore, baseline.tree, candidate.tree);
  const resolved = await resolveCommands(checkout, inputs, [baseline.tree, candidate.tree]);
  return { inputs, diff, resolved, fixtures, settings, overruled, uncommitted, displacesUsual, heldOut: [] };
}

/** Progress goes out with the evidence behind it, so the client holds every pair that its user has seen. */
function reporter(claimedJob: ClaimedJob, store: Store): (progress: Progress) => void {
  let told = 0;
  return (progress) => {
    const results = resultsIn(store, false);
    const known = results.reduce((sum, { pairs }) => sum + pairs.length, 0);
    const update: RemoteProgress = { progress, results: known > told ? results : undefined };
    void claimedJob.tell(update).then((arrived) => {
      if (arrived) told = known;
    });
  };
}

function writeFixtures(folder: string, fixtures: RemoteRequest["fixtures"]): void {
  remove(folder);
  for (const [name, text] of Object.entries(fixtures)) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${name}.toml`), text);
  }
}
