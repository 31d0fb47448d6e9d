import type { Claim, Lesson } from "../../core/lesson.ts";
import type { Actor, RecordBody } from "../../core/records.ts";
import { encodeRecord } from "../../lesson/encode-record.ts";
import { findLesson, record } from "../../lesson/record-index.ts";
import { ofKind } from "../../lesson/status.ts";
import type { Store } from "../../store/open.ts";
import { recordsOf } from "../../store/records.ts";
import { redactorFor } from "../../workspace/secrets.ts";
import { withWritableStore } from "../../workspace/workspace.ts";
import { claimOf, type LessonDraft, requireSound } from "./draft.ts";
import { refuseIfWithdrawn } from "./withdrawn.ts";

/** Files a candidate, and runs nothing. */
export function proposeLesson(cwd: string, draft: LessonDraft, by: Actor): Promise<Lesson> {
  return withWritableStore(cwd, async ({ store, repository }) => {
    const claim = claimOf(draft, repository);
    await requireSound(claim, redactorFor(repository.root));
    const { id, alongWith } = proposalOf(store, claim, by);
    record(store, alongWith);
    return findLesson(store, id).lesson;
  });
}

/** The records that put a claim forward. One proposal for each author is enough. */
export function proposalOf(store: Store, claim: Claim, by: Actor): { id: string; alongWith: RecordBody[] } {
  const body = { kind: "claim", ...claim } as const;
  const { id } = encodeRecord(body);
  refuseIfWithdrawn(store, id);
  const isRepeat = ofKind(recordsOf(store, id), "proposal").some(
    (each) => each.source === null && each.body.by.kind === by.kind && each.body.by.name === by.name,
  );
  return {
    id,
    alongWith: [
      body,
      ...(isRepeat ? [] : [{ kind: "proposal", lesson: id, at: new Date().toISOString(), by } as const]),
    ],
  };
}
