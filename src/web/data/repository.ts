import { createContext } from "preact";
import type { Overview } from "../../core/detail.ts";
import type { Job } from "../../core/job.ts";
import type { ApiAnswer } from "./use-answer.ts";

/** What several views need, read once. A report has none of it. */
export const Repository = createContext<{ overview?: Overview; jobs: ApiAnswer<Job[]>; isCutOff?: boolean }>({
  jobs: {},
});
