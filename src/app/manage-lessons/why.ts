import type { Fix } from "../../core/lesson.ts";
import type { LessonEvent, LessonTrial, Provenance } from "../../core/provenance.ts";
import type { HeldRecord, TrialDigest } from "../../core/records.ts";
import { homeOf } from "../../git/locate.ts";
import { ObjectStore } from "../../git/object-store.ts";
import type { Repository } from "../../git/repository.ts";
import { showsFailure } from "../../lesson/signature.ts";
import { inTimeOrder, ofKind, statusFromRecords } from "../../lesson/status.ts";
import { refreshReflexes } from "../../reflex/compile.ts";
import { firingsOf } from "../../store/firings.ts";
import type { Store } from "../../store/open.ts";
import { recordsOf } from "../../store/records.ts";
import { reflexOf } from "../../store/reflexes.ts";
import { runsOfTrial } from "../../store/runs.ts";
import { findTrial, hasTrial } from "../../store/trials.ts";
import { stateOfReflex } from "../reflexes.ts";
import { type LessonViewer, readLesson, withLessons } from "./browse.ts";
import { failureOf } from "./failures.ts";

/** Everything that stands behind a lesson. */
export function explainLesson(viewer: LessonViewer, id: string): Promise<Provenance> {
  return withLessons(viewer.cwd, async (store, repository) => {
    const lesson = await readLesson(store, repository, viewer, id);
    const records = inTimeOrder(recordsOf(store, lesson.id));
    const cited = ofKind(records, "evidence").flatMap(({ body, source }) =>
      body.trials.map((digest) => trialOf(store, digest, body.at, source === null)),
    );
    const trials = cited.filter((trial, at) => cited.findIndex((each) => each.id === trial.id) === at);
    const showing = ofKind(records, "evidence").flatMap(({ body }) => (showsFailure(body) ? [body.trials[0]?.id] : []));
    const failing = trials.find(({ id, result }) => result && showing.includes(id))?.result;
    refreshReflexes(store, repository.root);
    const reflex = reflexOf(store, lesson.id);
    return {
      ...lesson,
      reflex: reflex ? stateOfReflex(reflex, lesson) : null,
      firings: firingsOf(store, lesson.id),
      proposedBy: ofKind(records, "proposal")[0]?.body.by ?? null,
      history: historyOf(records),
      trials,
      signature: failing ? failureOf(store, failing, "old").lines : [],
      diff: lesson.fix ? await diffOf(store, repository, lesson.fix, records) : null,
    };
  });
}

function historyOf(records: readonly HeldRecord[]): LessonEvent[] {
  let status: LessonEvent["status"] = null;
  return records.flatMap(({ id, body, source, signer }, at): LessonEvent[] => {
    if (!("at" in body)) return [];
    const [before, after] = [status, statusFromRecords(records.slice(0, at + 1)).status];
    status = after;
    const cause = "reason" in body ? body.reason : body.kind === "proposal" ? "proposed" : "its prose was reviewed";
    return [
      {
        record: id,
        at: body.at,
        kind: body.kind,
        by: body.by,
        source,
        signer,
        cause,
        status: after === before ? null : after,
      },
    ];
  });
}

function trialOf(store: Store, digest: TrialDigest, at: string, isOwn: boolean): LessonTrial {
  const result = isOwn && hasTrial(store, digest.id) ? findTrial(store, digest.id).result : undefined;
  if (result === undefined) return { ...digest, at, result: null, runs: null, replay: null };
  const replay = `dojo replay ${digest.id}${result.contest && !result.sandbox ? " --no-sandbox" : ""}`;
  return { ...digest, at, result, runs: runsOfTrial(store, digest.id), replay };
}

async function diffOf(
  store: Store,
  repository: Repository,
  fix: Fix,
  records: readonly HeldRecord[],
): Promise<string | null> {
  const [{ provenDiff }, { readablePatch }] = await Promise.all([import("./diff.ts"), import("../patches.ts")]);
  const objectStore = new ObjectStore(repository, homeOf(repository));
  const diff = await provenDiff(store, objectStore, fix, records);
  return diff ? readablePatch(store, objectStore, diff.patch) : null;
}
