import type { Overview, TrialDetail } from "../core/detail.ts";
import { DojoError } from "../core/errors.ts";
import { homeOf } from "../git/locate.ts";
import { ObjectStore } from "../git/object-store.ts";
import { worktreeOf } from "../git/worktrees.ts";
import { CurrentConditions } from "../lesson/conditions.ts";
import { withoutSigns } from "../process/mask-diff.ts";
import { secretsShownIn } from "../process/redact.ts";
import { pairsBehind } from "../store/evidence.ts";
import { countLessons, provenByConditions } from "../store/lessons.ts";
import { runsOfTrial } from "../store/runs.ts";
import { namedOrLatestTrial } from "../store/trials.ts";
import { curveOf } from "../verdict/evidence-curve.ts";
import { alsoMasking, redactLogs, redactorFor, redactStored } from "../workspace/secrets.ts";
import { withExistingStore } from "../workspace/workspace.ts";
import { patchOf } from "./history.ts";
import { readablePatch } from "./patches.ts";

export function trialDetail(cwd: string, id: string | undefined): Promise<TrialDetail> {
  return withExistingStore(cwd, async (store, repository) => {
    const trial = namedOrLatestTrial(store, id, worktreeOf(repository));
    const objectStore = new ObjectStore(repository, homeOf(repository));
    const patch = await patchOf(objectStore, trial).catch((error: unknown) => {
      if (error instanceof DojoError && error.code === "objects_missing") return null;
      throw error;
    });
    // A failing test may print a password that only the code shows to be one.
    const redact = alsoMasking(redactorFor(repository.root, []), secretsShownIn(withoutSigns(patch?.toString() ?? "")));
    const { startedAt, question, result = null } = redactStored(redact, trial);
    return {
      id: trial.id,
      startedAt,
      question,
      result,
      runs: redactLogs(redact, runsOfTrial(store, trial.id)),
      diff: patch && (await readablePatch(store, objectStore, patch)),
      curve: curveOf(pairsBehind(store, trial.id), question.rivals),
    };
  });
}

export function overview(cwd: string): Promise<Overview> {
  return withExistingStore(cwd, async (store, { root }) => {
    const stored = countLessons(store);
    const today = new CurrentConditions(root, store);
    let stale = 0;
    for (const { sample, total } of provenByConditions(store))
      if ((await today.assess(sample)).status === "stale") stale += total;
    const counts = Object.entries({ ...stored, proven: (stored.proven ?? 0) - stale, stale });
    return { root, lessons: Object.fromEntries(counts.filter(([, total]) => total > 0)) };
  });
}
