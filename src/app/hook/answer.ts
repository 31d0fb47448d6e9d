import { join } from "node:path";
import type { Reply } from "../../clients/client.ts";
import { CLIENT_KINDS } from "../../clients/index.ts";
import type { Client } from "../../core/clients.ts";
import { readText } from "../../core/files.ts";
import type { JsonObject } from "../../core/json.ts";
import { placeOf } from "../../guard/place.ts";
import { SessionNotes } from "../../store/sessions.ts";
import { beforeTool } from "./before.ts";
import type { HookCall, HookSession } from "./hook-call.ts";
import { ignoringErrors, type OpenRepositories } from "./open-repositories.ts";

/** What a hook prints, in its client's dialect. It never throws, and on any fault has no opinion. */
export async function answerHook(
  named: Client,
  payload: JsonObject,
  openRepositories: OpenRepositories,
): Promise<JsonObject | undefined> {
  // Cursor runs Claude Code's hooks as well as its own, with its own payload.
  const client = named === "claude" && payload.cursor_version !== undefined ? "cursor" : named;
  const kind = CLIENT_KINDS[client];
  const reply = await ignoringErrors(async (): Promise<Reply | undefined> => {
    const event = kind.parse(payload);
    if (event === undefined) return undefined;
    const place = placeOf(event.cwd, { forAgent: true });
    const ownHooks =
      client === named ? "" : readText(join(place.checkout(place.cwd)?.root ?? place.cwd, ".cursor/hooks.json"));
    return ownHooks?.includes(" hook cursor")
      ? undefined
      : replyTo({ client, kind, event, session: `${client} ${event.session}`, place, openRepositories });
  });
  return kind.encode(reply ?? {}, payload);
}

export async function replyTo(hookCall: HookCall): Promise<Reply> {
  const { event, place, openRepositories, kind, session } = hookCall;
  const hookSessionOf = (create: boolean): HookSession | undefined => {
    const openRepository = openRepositories.at(place, place.cwd, create && !kind.isGlobal);
    // A copy in memory would forget what was told, and tell it at every event.
    return openRepository && !openRepository.store.memory
      ? { ...hookCall, ...openRepository, notes: new SessionNotes(openRepository.store, session) }
      : undefined;
  };
  const guarded = event.phase === "before" ? await beforeTool(hookCall) : {};
  const hookSession = guarded.stop ? undefined : hookSessionOf(event.phase !== "before");
  if (hookSession === undefined) return { stop: guarded.stop, advice: event.can.advise ? guarded.advice : undefined };
  if (event.phase === "stop") return { goOn: await (await import("./request-trial.ts")).requestForTrial(hookSession) };

  if (event.phase === "start")
    await ignoringErrors(async () => (await import("./request-trial.ts")).noteStart(hookSession));
  if (event.phase === "start")
    await ignoringErrors(async () =>
      (await import("../manage-lessons/applied.ts")).proveAppliedLessons(hookSession.store, hookSession.root),
    );
  if (event.phase === "after") await ignoringErrors(async () => (await import("./after.ts")).learnFrom(hookSession));
  // A command's own folders are looked at once it has run, which keeps the wait before it short.
  const isQuick = event.phase === "before" && event.action?.kind === "shell";
  const lessons = isQuick
    ? []
    : await ignoringErrors(async () => (await import("./lesson-advice.ts")).newLessons(hookSession));
  const fresh = [guarded.advice, ...(lessons ?? [])].filter((text) => text !== undefined);
  if (event.can.advise)
    return { advice: [...(ignoringErrors(() => hookSession.notes.take("advice ")) ?? []), ...fresh].join("\n\n") };
  for (const text of fresh) ignoringErrors(() => hookSession.notes.set(`advice ${text.slice(0, 400)}`, text));
  return {};
}
