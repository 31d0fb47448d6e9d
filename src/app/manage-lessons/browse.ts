import { LESSON_STATUSES, type Lesson, type LessonStatus } from "../../core/lesson.ts";
import type { Actor } from "../../core/records.ts";
import type { Repository } from "../../git/repository.ts";
import { CurrentConditions } from "../../lesson/conditions.ts";
import { findLesson } from "../../lesson/record-index.ts";
import { searchLessons } from "../../lesson/retrieval.ts";
import { isTrusted } from "../../lesson/status.ts";
import { lessonsWithStatus } from "../../store/lessons.ts";
import type { Store } from "../../store/open.ts";
import { recordsOf } from "../../store/records.ts";
import { withExistingStore } from "../../workspace/workspace.ts";
import { requirePerson } from "./actor.ts";
import { proveAppliedLessons } from "./applied.ts";

const REACHES_AGENTS: readonly LessonStatus[] = ["proven", "stale"];

export interface LessonViewer {
  cwd: string;
  /** An agent is shown nothing of an import that nobody here has verified or trusts. */
  agent: Actor | undefined;
}

/** For commands that look at lessons. A patch may have been applied by hand since the last one. */
export function withLessons<T>(cwd: string, use: (store: Store, repository: Repository) => T | Promise<T>): Promise<T> {
  return withExistingStore(cwd, async (store, repository) => {
    await proveAppliedLessons(store, repository.root);
    return use(store, repository);
  });
}

export function listLessons(
  { cwd, agent }: LessonViewer,
  statuses: readonly LessonStatus[],
  limit?: number,
): Promise<Lesson[]> {
  return withLessons(cwd, async (store, repository) => {
    const lessons = await lessonsWith(store, repository, statuses.length > 0 ? statuses : LESSON_STATUSES, limit);
    return lessons.filter((lesson) => !agent || isForAgents(store, lesson));
  });
}

/** Newest first. */
export async function lessonsWith(
  store: Store,
  { root }: Repository,
  statuses: readonly LessonStatus[],
  limit?: number,
): Promise<Lesson[]> {
  const today = new CurrentConditions(root, store);
  // Only the checkout tells a stale lesson from a proven one, so it reads on until it has enough.
  const stored = statuses.map((status) => (status === "stale" ? "proven" : status));
  const found: Lesson[] = [];
  for (let [offset, size] = [0, limit ?? -1]; ; [offset, size] = [offset + size, 4 * size]) {
    const page = await Promise.all(lessonsWithStatus(store, stored, size, offset).map((each) => today.assess(each)));
    for (const lesson of page) if (statuses.includes(lesson.status)) found.push(lesson);
    if (limit === undefined || found.length >= limit || page.length < size) return found.slice(0, limit);
  }
}

/** Candidates, imports, and proven lessons whose prose no person has read. Oldest first. */
export async function lessonsToReview(cwd: string): Promise<Lesson[]> {
  const lessons = await listLessons({ cwd, agent: undefined }, ["candidate", "imported", "proven", "stale"]);
  return lessons.filter(({ status, reviewed }) => !reviewed || !REACHES_AGENTS.includes(status)).reverse();
}

export function showLesson(viewer: LessonViewer, id: string): Promise<Lesson> {
  return withLessons(viewer.cwd, (store, repository) => readLesson(store, repository, viewer, id));
}

export function readLesson(store: Store, { root }: Repository, { agent }: LessonViewer, id: string): Promise<Lesson> {
  const found = findLesson(store, id);
  if (agent && !isForAgents(store, found.lesson)) requirePerson(agent, "read an import that has not been verified");
  return new CurrentConditions(root, store).assess(found);
}

export function findLessons({ cwd, agent }: LessonViewer, text: string, limit: number): Promise<Lesson[]> {
  return withLessons(cwd, (store, { root }) => {
    const today = new CurrentConditions(root, store);
    return Promise.all(
      searchLessons(store, text, { limit, provenOnly: agent !== undefined }).map((each) => today.assess(each)),
    );
  });
}

function isForAgents(store: Store, { id, status }: Lesson): boolean {
  if (REACHES_AGENTS.includes(status)) return true;
  return status !== "imported" && recordsOf(store, id).some((each) => each.body.kind === "proposal" && isTrusted(each));
}
