import type { FastifyInstance } from "fastify";
import { contextFor } from "../../app/context.ts";
import { startCommandJob } from "../../app/jobs/start.ts";
import { findLessons, listLessons, showLesson } from "../../app/manage-lessons/browse.ts";
import { markReviewed, promoteLesson, retireLesson } from "../../app/manage-lessons/decide.ts";
import { explainLesson } from "../../app/manage-lessons/why.ts";
import { listReflexes } from "../../app/reflexes.ts";
import { LESSON_STATUSES, type LessonStatus } from "../../core/lesson.ts";
import { type ById, described, object, type Served, text, texts, whole } from "./schema.ts";

const MOST_FOUND = 500;

interface Listing {
  Querystring: { q?: string; status?: LessonStatus; limit: number; offset: number };
}

export function lessonRoutes(app: FastifyInstance, { cwd, by }: Served): void {
  const viewer = { cwd, agent: by.kind === "agent" ? by : undefined };
  const querystring = object({
    q: text,
    status: { enum: LESSON_STATUSES },
    limit: whole(100, 1, 10_000),
    offset: whole(0, 0, 1_000_000),
    token: text,
  });
  app.get<Listing>(
    "/api/lessons",
    described("List lessons, newest first, or search them", "what `dojo lesson list --json` prints", { querystring }),
    async ({ query }) => {
      const { q, status, limit, offset } = query;
      const lessons = q?.trim()
        ? (await findLessons(viewer, q, status ? MOST_FOUND : offset + limit)).filter(
            (lesson) => lesson.status === (status ?? lesson.status),
          )
        : await listLessons(viewer, status ? [status] : [], offset + limit);
      return lessons.slice(offset, offset + limit);
    },
  );
  app.get<ById>(
    "/api/lessons/:id",
    described("A lesson and all that stands behind it", "what `dojo why --json` prints"),
    ({ params }) => explainLesson(viewer, params.id),
  );

  // The request is itself the person's yes.
  const decisions = { promote: promoteLesson, retire: retireLesson, review: markReviewed };
  const summaries = {
    promote: "Make a lesson proven on your own word",
    retire: "Withdraw a lesson",
    review: "Mark an agent's prose as read",
  };
  for (const name of ["promote", "retire", "review"] as const) {
    app.post<ById & { Body: { reason?: string } }>(
      `/api/lessons/:id/${name}`,
      described(summaries[name], "the lesson", { body: object({ reason: text }) }),
      ({ params, body }) => decisions[name]({ cwd, id: params.id, by, reason: body.reason, consent: async () => true }),
    );
  }
  const body = object({
    yes: { type: "boolean", default: false, description: "Needed for an import, whose commands you have then read" },
  });
  app.post<ById & { Body: { yes: boolean } }>(
    "/api/lessons/:id/verify",
    described("Prove a lesson again, in the sandbox", "its job", { body }),
    async (request, reply) => {
      const { id } = await showLesson(viewer, request.params.id);
      return reply
        .code(202)
        .send(await startCommandJob(cwd, ["lesson", "verify", id, ...(request.body.yes ? ["--yes"] : [])]));
    },
  );

  app.get<{ Querystring: { path?: string[] } }>(
    "/api/context",
    described("The lessons in scope", "what `dojo context --json` prints", {
      querystring: object({ path: texts, token: text }),
    }),
    ({ query }) => contextFor(cwd, query.path ?? [], undefined),
  );
  app.get("/api/reflexes", described("List reflexes", "what `dojo reflex list --json` prints"), () =>
    listReflexes(cwd),
  );
}
