import type { TrialDetail } from "../../../core/detail.ts";
import { type Answer, useAnswer } from "../data/use-answer.ts";

/** A trial that has its verdict never changes. */
export function useTrial(id: string | undefined): Answer<TrialDetail> {
  return useAnswer<TrialDetail>(id && `trials/${id}`, ({ result }) => result !== null);
}
