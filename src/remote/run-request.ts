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
import type { Assignment } from "./queue/assignment.ts";
import { type RemoteRequest, treesOf } from "./request-schema.ts";
import type { RemoteProgress, RemoteResult } from "./result-schema.ts";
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

/** Runs an order through the ordinary engine, which records it in `store`. */
export function runRequest(
  assignment: Assignment,
  order: RemoteRequest,
  policy: Policy,
  store: Store,
): Promise<{ result: TrialResult; receivedBytes: number }> {
  const { question, isolation, budgetMs } = order;
  for (const { key, ...pair } of order.earlier) addPair(store, key, "", pair);
  const onProgress = reporter(assignment, store);
  return withWorkerRepository(order.project, question.baseline.tree.length === 64 ? "sha256" : "sha1", async (cwd) => {
    onProgress({ activity: "receiving files" });
    const receivedBytes = await fetchTrees(cwd, treesOf(question), (objects) => assignment.fetch(objects));
    writeFixtures(join(cwd, OWN_FIXTURES), order.fixtures);
    const result = await withCheckout(cwd, async (checkout) =>
      runSpecs({ ...checkout, store }, [await caseOf(checkout, order, policy)], {
        cwd,
        isolation,
        budgetMs,
        newId: order.trial,
        firstInstall: policy.allowInstalls || !policy.sandbox ? "outside" : "confined",
        signal: assignment.signal,
        onProgress,
      }),
    );
    return { result, receivedBytes };
  });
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

async function caseOf(checkout: Checkout, order: RemoteRequest, policy: Policy): Promise<TrialSpec> {
  const { settings, overruled, uncommitted, displacesUsual } = order;
  const { baseline, candidate } = order.question;
  const commit = requireHead(checkout.repository);
  const fixtures = order.chaos.length > 0 ? await resolveFixtures(checkout, baseline.tree, order.chaos) : undefined;
  const question = {
    ...order.question,
    baseline: { ...baseline, commit },
    candidate: { ...candidate, commit },
    sandbox: policy.sandbox || order.question.sandbox === true,
    chaos: fixtures?.chaos,
  };
  const diff = await diffTrees(checkout.objectStore, baseline.tree, candidate.tree);
  const resolved = await resolveCommands(checkout, question, [baseline.tree, candidate.tree]);
  return { inputs: question, diff, resolved, fixtures, settings, overruled, uncommitted, displacesUsual, heldOut: [] };
}

/** Progress goes out with the evidence behind it, so the client holds every pair that its user has seen. */
function reporter(assignment: Assignment, store: Store): (progress: Progress) => void {
  let told = 0;
  return (progress) => {
    const dossiers = resultsIn(store, false);
    const known = dossiers.reduce((sum, { pairs }) => sum + pairs.length, 0);
    const news: RemoteProgress = { progress, dossiers: known > told ? dossiers : undefined };
    void assignment.tell(news).then((arrived) => {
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
