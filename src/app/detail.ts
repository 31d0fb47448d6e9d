import type { Overview, TrialDetail } from "../core/detail.ts";
import { DojoError } from "../core/errors.ts";
import { homeOf } from "../git/locate.ts";
import { Vault } from "../git/vault.ts";
import { worktreeOf } from "../git/worktrees.ts";
import { Today } from "../lesson/conditions.ts";
import { pairsBehind } from "../store/evidence.ts";
import { countLessons, provenByConditions } from "../store/lessons.ts";
import { runsOfTrial } from "../store/runs.ts";
import { namedOrLatestTrial } from "../store/trials.ts";
import { curveOf } from "../trial/curve.ts";
import { diffOf } from "./history.ts";
import { withRecord } from "./workspace.ts";

export function trialDetail(cwd: string, id: string | undefined): Promise<TrialDetail> {
  return withRecord(cwd, async (store, repository) => {
    const trial = namedOrLatestTrial(store, id, worktreeOf(repository));
    const { startedAt, question, result = null } = trial;
    const diff = await diffOf(new Vault(repository, homeOf(repository)), trial).catch((error: unknown) => {
      if (error instanceof DojoError && error.code === "objects_missing") return null;
      throw error;
    });
    return {
      id: trial.id,
      startedAt,
      question,
      result,
      runs: runsOfTrial(store, trial.id),
      diff,
      curve: curveOf(pairsBehind(store, trial.id), question.rivals),
    };
  });
}

export function overview(cwd: string): Promise<Overview> {
  return withRecord(cwd, async (store, { root }) => {
    const stored = countLessons(store);
    const today = new Today(root, store);
    let stale = 0;
    for (const { sample, total } of provenByConditions(store))
      if ((await today.assess(sample)).status === "stale") stale += total;
    const counts = Object.entries({ ...stored, proven: (stored.proven ?? 0) - stale, stale });
    return { root, lessons: Object.fromEntries(counts.filter(([, total]) => total > 0)) };
  });
}
