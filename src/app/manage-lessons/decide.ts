import { DojoError } from "../../core/errors.ts";
import { isErased, type Lesson, lessonLabel } from "../../core/lesson.ts";
import type { Actor } from "../../core/records.ts";
import { readConfig } from "../../git/config.ts";
import { CurrentConditions } from "../../lesson/conditions.ts";
import { withoutLocalPaths } from "../../lesson/privacy.ts";
import { eraseLesson, isTombstone } from "../../lesson/purge.ts";
import { findLesson, record } from "../../lesson/record-index.ts";
import { contraryTo, MOST_SUPERSEDED } from "../../lesson/status.ts";
import { isPurged, purgedLessons, recordsOf } from "../../store/records.ts";
import { remotesWith } from "../../store/remotes.ts";
import { withSyncLock } from "../../sync/lock.ts";
import { sendTombstones } from "../../sync/tombstones.ts";
import { withCheckout } from "../../workspace/checkout.ts";
import { redactorFor } from "../../workspace/secrets.ts";
import { realStore, withWritableStore } from "../../workspace/workspace.ts";
import { type Consent, requireConsent, requirePerson } from "./actor.ts";
import { conditionsOf } from "./conditions.ts";
import { removeTraces } from "./purged.ts";
import { presentVersionOf } from "./replace-skill.ts";
import { purgedError } from "./withdrawn.ts";

const LONGEST_REASON = 500;

/** What only a person decides. */
export interface Decision {
  cwd: string;
  id: string;
  by: Actor;
  reason?: string;
  consent: Consent;
}

export function promoteLesson(decision: Decision): Promise<Lesson> {
  requirePerson(decision.by, "promote a lesson");
  return withCheckout(decision.cwd, async (checkout) => {
    const [store, { repository }] = [realStore(checkout), checkout];
    const { lesson } = findLesson(store, decision.id);
    const { id } = lesson;
    const presentVersion = presentVersionOf(store, id, lesson);
    if (isPurged(store, id) || isErased(lesson)) throw purgedError(id);
    if (presentVersion) {
      const hint = `It must win a trial against ${lessonLabel(presentVersion.id)}: run \`dojo lesson verify ${lessonLabel(id)}\`.`;
      throw new DojoError("bad_lesson", `The skill ${lesson.skill?.name} has a proven version.`, hint);
    }
    await agree(decision, lesson, "Promote it on your own word, so that it reaches agents?");
    const conditions = await conditionsOf(checkout, lesson);
    const supersedes = contraryTo("promotion", recordsOf(store, id));
    record(store, [
      { kind: "promotion", ...(await eventOf(decision, id, repository.root, "promoted")), conditions, supersedes },
    ]);
    return new CurrentConditions(repository.root, store).assess(findLesson(store, id));
  });
}

export function retireLesson(decision: Decision): Promise<Lesson> {
  requirePerson(decision.by, "retire a lesson");
  return withWritableStore(decision.cwd, async ({ store, repository }) => {
    const { lesson } = findLesson(store, decision.id);
    if (lesson.status === "retired") return lesson;
    await agree(decision, lesson, "Retire it, here and for everyone who syncs?");
    const supersedes = contraryTo("retirement", recordsOf(store, lesson.id));
    record(store, [
      {
        kind: "retirement",
        ...(await eventOf(decision, lesson.id, repository.root, "retired")),
        purged: false,
        supersedes,
      },
    ]);
    return findLesson(store, lesson.id).lesson;
  });
}

/** Says that a person has read an agent's prose. */
export function markReviewed({ cwd, id, by }: Decision): Promise<Lesson> {
  requirePerson(by, "review a lesson");
  return withWritableStore(cwd, async ({ store, repository }) => {
    record(store, [{ kind: "review", lesson: findLesson(store, id).lesson.id, at: new Date().toISOString(), by }]);
    return new CurrentConditions(repository.root, store).assess(findLesson(store, id));
  });
}

/** Erases a lesson from this clone. Its tombstone keeps it from coming back, and has a sync erase it elsewhere. */
export function purgeLesson(decision: Decision): Promise<Lesson & { wasShared: boolean; contextFiles: string[] }> {
  requirePerson(decision.by, "purge a lesson");
  return withWritableStore(decision.cwd, async ({ store, objectStore, repository }) => {
    const { lesson } = findLesson(store, decision.id);
    const { id } = lesson;
    await agree(decision, lesson, "Erase it for good, here and for everyone who syncs?");
    const event = await eventOf(decision, id, repository.root, "purged");
    const config = new Map(await readConfig(repository.root));
    return withSyncLock(objectStore.home, async () => {
      const remotes = remotesWith(store, id);
      store
        .transaction(() => {
          const content = recordsOf(store, id).filter((each) => !isTombstone(each));
          const supersedes = content.map((each) => each.id).slice(0, MOST_SUPERSEDED);
          eraseLesson(store, id);
          record(store, [{ kind: "retirement", ...event, purged: true, supersedes }]);
          for (const remote of remotes) sendTombstones(store, remote, id);
        })
        .immediate();
      const contextFiles = await removeTraces({ store, objectStore }, config, new Set(purgedLessons(store)));
      return { ...findLesson(store, id).lesson, wasShared: remotes.length > 0, contextFiles };
    });
  });
}

async function agree({ consent }: Decision, lesson: Lesson, question: string): Promise<void> {
  const { insight, status, given, avoid, prefer, check } = lesson;
  await requireConsent(consent, question, { [status]: insight, given, avoid, prefer, check });
}

async function eventOf({ by, reason }: Decision, lesson: string, root: string, verb: string) {
  const typed = reason ? `: ${withoutLocalPaths(await redactorFor(root)(reason), root).slice(0, LONGEST_REASON)}` : "";
  return { lesson, at: new Date().toISOString(), by, reason: `${verb} by ${by.name}${typed}` };
}
