import { createContext } from "preact";
import type { Job } from "../../../core/job.ts";
import type { LessonStatus } from "../../../core/lesson.ts";
import type { Answer } from "./use-answer.ts";

export interface Overview {
  root: string;
  /** Stale lessons count as proven. */
  lessons: Partial<Record<LessonStatus, number>>;
}

/** What several views need, read once. A report has neither. */
export const Repository = createContext<{ overview?: Overview; jobs: Answer<Job[]> }>({ jobs: {} });
