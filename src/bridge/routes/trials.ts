import type { FastifyInstance } from "fastify";
import { overview, trialDetail } from "../../app/detail.ts";
import { trialLog } from "../../app/history.ts";
import { startTrialJob } from "../../app/jobs/start.ts";
import { solveDetail, solveLog } from "../../app/solve/detail.ts";
import { DojoError } from "../../core/errors.ts";
import { type ById, described, object, type Served, text, texts, whole } from "./schema.ts";

interface Asked {
  baseline?: string;
  candidates?: string[];
  command?: string;
  chaos?: string[];
  ignoreExisting?: boolean;
  sandbox: boolean;
}

export function trialRoutes(app: FastifyInstance, { cwd }: Served): void {
  const querystring = object({ limit: whole(100, 1, 10_000), token: text });
  type Limited = { Querystring: { limit: number } };
  app.get("/api/overview", described("The repository", "its `root`, and how many `lessons` have each status"), () =>
    overview(cwd),
  );
  app.get<Limited>(
    "/api/trials",
    described("List trials, newest first", "what `dojo log --json` prints", { querystring }),
    ({ query }) => trialLog(cwd, query.limit),
  );
  app.get<ById>(
    "/api/trials/:id",
    described(
      "One trial",
      "its `result` as `dojo trial --json` prints it, with its `question`, `runs`, `diff` and evidence `curve`",
    ),
    ({ params }) => trialDetail(cwd, params.id),
  );

  const body = object({
    baseline: text,
    candidates: texts,
    command: text,
    chaos: texts,
    ignoreExisting: { type: "boolean" },
    sandbox: { type: "boolean", default: true },
  });
  app.post<{ Body: Asked }>(
    "/api/trials",
    described("Start a trial in the background", "its job", { body }),
    async (request, reply) => {
      if (request.body.candidates?.includes("-"))
        throw new DojoError("usage", "The Bridge has no standard input.", "Name a commit or a patch file.");
      return reply.code(202).send(await startTrialJob({ ...request.body, cwd }));
    },
  );

  app.get<Limited>(
    "/api/solves",
    described("List solves, newest first", "what `dojo log --solves --json` prints", { querystring }),
    ({ query }) => solveLog(cwd, query.limit),
  );
  app.get<ById>(
    "/api/solves/:id",
    described("One solve", "what `dojo show --diff --json` prints, with every step"),
    async ({ params }) => {
      const detail = await solveDetail(cwd, params.id, true);
      if (detail) return detail;
      throw new DojoError(
        "unknown_trial",
        `No one solve has an id that starts with "${params.id}".`,
        "/api/solves lists them.",
      );
    },
  );
}
