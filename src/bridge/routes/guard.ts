import type { FastifyInstance } from "fastify";
import { guardLine } from "../../app/guard.ts";
import { answerHook } from "../../app/hook/answer.ts";
import { OpenRepositories } from "../../app/hook/open-repositories.ts";
import { CLIENTS, type Client } from "../../core/clients.ts";
import type { JsonObject } from "../../core/json.ts";
import { placeOf } from "../../guard/place.ts";
import { described, object, type Served, text } from "./schema.ts";

/** A hook's payload holds whole files and whole outputs. */
const LARGEST_PAYLOAD = 16 * 1024 * 1024;

/** The stores stay open, so a decision costs no process and no file to open. */
export function guardRoutes(app: FastifyInstance, served: Served): void {
  const openRepositories = new OpenRepositories();
  app.addHook("onClose", async () => openRepositories.close());
  const config = { forHooks: true };

  const body = object({ command: text, cwd: text }, ["command"]);
  app.post<{ Body: { command: string; cwd?: string } }>(
    "/api/guard",
    { config, ...described("Judge a command", "what `dojo guard --json` prints", { body }) },
    async (request) => {
      const { command, cwd = served.cwd } = request.body;
      const { decision, reason, rule } = await guardLine(
        command,
        placeOf(cwd, { forAgent: true }),
        openRepositories,
        false,
      );
      return { decision, reason, rule };
    },
  );

  const { schema } = described("Answer a client's HTTP hook", "what `dojo hook CLIENT` prints, or an empty object", {
    body: { type: "object" },
  });
  app.post<{ Params: { client: Client }; Body: JsonObject }>(
    "/hooks/:client",
    { config, bodyLimit: LARGEST_PAYLOAD, schema: { ...schema, params: object({ client: { enum: CLIENTS } }) } },
    async ({ params, body: payload }) =>
      (await answerHook(params.client, { cwd: served.cwd, ...payload }, openRepositories)) ?? {},
  );
}
