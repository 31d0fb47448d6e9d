import type { HeldRecord } from "../core/records.ts";
import { eraseMentions } from "../store/mentions.ts";
import type { Store } from "../store/open.ts";
import { erase, isCited, recordsOf } from "../store/records.ts";
import { contestsOf, findTrial, hasTrial } from "../store/trials.ts";
import { commandsOf } from "./claim.ts";
import { ofKind } from "./status.ts";

export function isTombstone({ body }: Pick<HeldRecord, "body">): boolean {
  return body.kind === "retirement" && body.purged;
}

/** Erases all of a lesson but its tombstones, and the trials of its commands. The caller indexes it again. */
export function eraseLesson(store: Store, id: string): void {
  const records = recordsOf(store, id);
  const claim = ofKind(records, "claim")[0]?.body;
  const own = ofKind(records, "evidence").flatMap(({ body, source }) =>
    source === null ? body.trials.map((trial) => trial.id) : [],
  );
  const contests = own.filter((trial) => hasTrial(store, trial) && findTrial(store, trial).question.contest);
  const alike = claim?.prefer ? contestsOf(store, claim.prefer, claim.avoid) : [];
  erase(store, id, [...contests, ...alike.filter((trial) => !isCited(store, trial, id))]);
  if (claim) eraseMentions(store, id, claim.insight, commandsOf(claim));
}
