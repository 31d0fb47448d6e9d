import type { TrialDetail } from "../../core/detail.ts";
import { type ApiAnswer, useAnswer } from "../data/use-answer.ts";

/** A verdict never changes. But where tests were left uncrossed a second trial follows, for which a job's id then stands. */
export function useTrial(id: string | undefined): ApiAnswer<TrialDetail> {
  return useAnswer<TrialDetail>(id && `trials/${id}`, ({ result }) => result?.uncrossed.length === 0);
}
