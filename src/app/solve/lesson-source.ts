import type { LessonSource } from "../../agent/ports.ts";
import { isSubAgent } from "../../agent/trace.ts";
import type { Action, HookEvent } from "../../clients/client.ts";
import { renderEntry, renderSkillEntry } from "../../context/entry.ts";
import { folderOf } from "../../core/paths.ts";
import type { SolveSpec } from "../../core/solve.ts";
import { judgeCommand } from "../../guard/judge.ts";
import { disposablePlace } from "../../guard/place.ts";
import { lessonsInScope, searchLessons } from "../../lesson/retrieval.ts";
import { wordsIn } from "../../lesson/signature.ts";
import { oneLine, shortId } from "../../report/paint.ts";
import { everyProvenSkill } from "../../store/lessons.ts";
import { SessionNotes } from "../../store/sessions.ts";
import { trialsMentioning } from "../../store/trials.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { withinTokens } from "../choose-lessons.ts";
import { replyTo } from "../hook/answer.ts";
import type { HookCall } from "../hook/hook-call.ts";
import { targetsOf } from "../hook/lesson-advice.ts";
import type { OpenRepositories } from "../hook/open-repositories.ts";

const TOKENS = 1000;
const MOST_FOUND = 5;

/** What a proposer can know of the repository. The built-in one meets the guard and the lessons as a hooked client does. */
export function lessonSourceOf(
  { repository: { root }, store }: Checkout,
  { lessons, learns, agent }: SolveSpec,
  solve: string,
  openRepositories: OpenRepositories,
): LessonSource {
  const sessionOf = (actor: string): string => `solve ${solve} ${actor}`;
  const notesOf = (actor: string): SessionNotes => new SessionNotes(store, sessionOf(actor));
  let briefed: string[] = [];
  const hookCall = (
    actor: string,
    phase: HookEvent["phase"],
    action: Action,
    outcome?: HookEvent["outcome"],
  ): HookCall => ({
    client: "solve",
    kind: { contextFiles: ["AGENTS.md", "CLAUDE.md"] },
    event: { phase, session: actor, cwd: root, action, outcome, can: { advise: true, ask: false } },
    session: sessionOf(actor),
    place: disposablePlace(root, root, { forAgent: true }),
    openRepositories,
  });
  const matching = (text: string) =>
    lessons ? searchLessons(store, text, { limit: MOST_FOUND, provenOnly: true }) : [];
  return {
    async before(actor, action) {
      const each = hookCall(actor, "before", action);
      if (!isSubAgent(actor)) for (const id of briefed) notesOf(actor).claim(`told ${id}`);
      if (lessons) return replyTo(each);
      const ruling = action.kind === "shell" ? await judgeCommand(action.command, each.place) : undefined;
      return ruling && ruling.decision !== "allow"
        ? { stop: { decision: "deny", reason: `Dojo stopped this. ${ruling.reason}` } }
        : {};
    },
    async after(actor, action, outcome) {
      // The hooks learn only from a command whose end they are told.
      const each = hookCall(
        actor,
        "after",
        action,
        learns ? outcome : { output: outcome.failed ? outcome.output : "", failed: undefined },
      );
      const folders = targetsOf({ ...each, root }).map(({ path, isFolder }) => (isFolder ? path : folderOf(path)));
      return { advice: (lessons && (await replyTo(each)).advice) || "", folders };
    },
    forget(actor) {
      for (const prefix of ["told ", "touched "]) notesOf(actor).take(prefix);
    },
    async lessonsFor(task) {
      if (!lessons) return "";
      // An outside agent is told once, so it gets the best of every folder's.
      const inScope = function* () {
        const found = matching(task);
        yield* found;
        for (const each of lessonsInScope(store, [{ path: "", isFolder: true, shallow: agent === null }]))
          if (!found.some(({ lesson }) => lesson.id === each.lesson.id)) yield each;
      };
      const chosen = await withinTokens(store, root, inScope(), TOKENS);
      briefed = chosen.map(({ id }) => id);
      return chosen.map(renderEntry).join("\n\n");
    },
    async search(text) {
      const trials = (lessons && learns ? trialsMentioning(store, wordsIn(text), MOST_FOUND) : []).map(
        ({ id, verdict, task, reason }) =>
          oneLine(`Trial ${shortId(id)}${task ? `, "${task}"` : ""}: ${verdict}, ${reason}`),
      );
      return (
        [...(await withinTokens(store, root, matching(text), TOKENS)).map(renderEntry), ...trials].join("\n\n") ||
        "Nothing."
      );
    },
    skills: () =>
      (lessons ? everyProvenSkill(store) : []).flatMap(({ lesson }) =>
        lesson.skill
          ? [
              {
                name: lesson.skill.name,
                about: oneLine(lesson.insight).slice(0, 200),
                text: renderSkillEntry(lesson, lesson.skill.steps),
              },
            ]
          : [],
      ),
  };
}
