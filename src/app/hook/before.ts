import { relative, resolve } from "node:path";
import type { Action, FileEdit, Reply } from "../../clients/client.ts";
import { realPathOf } from "../../core/files.ts";
import { judgeEdit } from "../../guard/reserved.ts";
import { refreshReflexes } from "../../reflex/compile.ts";
import { matchingEdit, rulingOf } from "../../reflex/fire.ts";
import { addFiring, awaitsNext, noteNext } from "../../store/firings.ts";
import { SessionNotes } from "../../store/sessions.ts";
import { askForApproval, type Guarded, guardLine, withoutSecrets } from "../guard.ts";
import type { HookCall } from "./hook-call.ts";
import { ignoringErrors } from "./open-repositories.ts";

const LONGEST_ACTION = 500;

export async function beforeTool(hookCall: HookCall): Promise<Reply> {
  const { event, place, openRepositories, session, client } = hookCall;
  const { action } = event;
  if (action === undefined || action.kind === "read") return {};
  const guarded =
    action.kind === "shell"
      ? await guardLine(action.command, place, openRepositories, true)
      : await guardEdits(action.edits, hookCall);

  await ignoringErrors(async () => {
    const { store, root } = guarded?.openRepository ?? openRepositories.at(place, place.cwd, false) ?? {};
    const [isNext, lesson] = [store && awaitsNext(store, session), guarded?.lesson];
    if (!store || !root || (!isNext && !lesson)) return;
    const described = await describeAction(action, root);
    if (isNext) noteNext(store, session, described);
    if (guarded && lesson)
      addFiring(store, lesson.id, session, {
        at: new Date().toISOString(),
        client,
        action: described,
        decision: guarded.decision,
      });
  });
  // A fault of the guard's own is no reason to stop anyone.
  if (guarded === undefined || guarded.decision === "allow" || guarded.rule === "limit.failed") return {};
  if (guarded.decision === "advise") return { advice: `Dojo: ${guarded.reason}` };
  if (guarded.decision === "ask" && event.can.ask)
    return { stop: { decision: "ask", reason: `Dojo: ${guarded.reason}` } };
  const reason = action.kind === "shell" ? await askForApproval(action.command, place, guarded) : guarded.reason;
  return { stop: { decision: "deny", reason: `Dojo stopped this. ${reason}` } };
}

export async function describeAction(action: Action, root: string): Promise<string> {
  const paths = action.kind === "edit" ? action.edits.map(({ path }) => path.replace(/.*\//, "")) : [];
  return (
    await withoutSecrets(
      action.kind === "shell" ? action.command : `an edit of ${[...new Set(paths)].join(", ")}`,
      root,
    )
  ).slice(0, LONGEST_ACTION);
}

async function guardEdits(
  edits: readonly FileEdit[],
  { place, openRepositories, session }: HookCall,
): Promise<Guarded | undefined> {
  const reserved = edits.map(({ path }) => judgeEdit(path, place)).find(({ decision }) => decision === "deny");
  const openRepository = reserved ? undefined : openRepositories.at(place, place.cwd, false);
  if (openRepository === undefined) return reserved;
  return ignoringErrors(async () => {
    const { store, root } = openRepository;
    ignoringErrors(() => refreshReflexes(store, root));
    const lessons = edits.flatMap(({ path, written, replaced }) =>
      matchingEdit(store, relative(root, realPathOf(resolve(place.cwd, path))), written, replaced),
    );
    const ruling = await rulingOf(store, root, lessons);
    // The advice holds the lesson, so touching its file need not tell it again.
    if (ruling) ignoringErrors(() => new SessionNotes(store, session).claim(`told ${ruling.lesson.id}`));
    return ruling && { ...ruling, openRepository };
  });
}
