import type { ToolAnnotations } from "@modelcontextprotocol/server";
import * as z from "zod";
import { contextFor } from "../app/context.ts";
import { checkCommand } from "../app/guard.ts";
import { viewTrial } from "../app/history.ts";
import { addLessonFromTrial } from "../app/manage-lessons/add.ts";
import { findLessons } from "../app/manage-lessons/browse.ts";
import { proposeLesson } from "../app/manage-lessons/propose.ts";
import type { McpTool } from "../core/clients.ts";
import { DojoError } from "../core/errors.ts";
import { lessonLabel } from "../core/lesson.ts";
import { lastLines } from "../core/words.ts";
import { findRepository } from "../git/repository.ts";
import { renderRuns } from "../report/history.ts";
import { briefOf, lessonsReply, reply, trialReply } from "./replies.ts";
import { RunningTrial } from "./running-trial.ts";
import { type Register, tool } from "./tool.ts";

const USUAL_WAIT_S = 45;
const LOG_LINES = 60;
const LONGEST_LOG = 4000;
const MOST_FOUND = 5;

const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
const CHANGES: ToolAnnotations = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

const optional = (about: string) => z.string().optional().describe(about);
/** Some providers refuse a schema with `anyOf`, so a lone string is taken without being offered. */
const list = (about: string) =>
  z
    .preprocess((given) => (typeof given === "string" ? [given] : given), z.array(z.string()))
    .optional()
    .describe(about);
const listOf = (given: string[] = []): string[] => given.filter(Boolean);
const wait = z
  .number()
  .min(0)
  .max(3600)
  .default(USUAL_WAIT_S)
  .describe("Seconds to wait before returning an id to poll, 50 at the most");

/** None promotes, retires or approves. */
export const TOOLS: Record<McpTool, Register> = {
  hardknock_run_trial: tool(
    {
      title: "Run a trial",
      description:
        "Find out whether a change really helped. Runs the tests with and without it, in disposable sandboxed copies, and never touches the checkout. Call it before you say that something is fixed. Verdicts: improved (a test fails without the change and passes with it), unchanged (no test tells them apart, so add one), regressed, failing, partial, review (a test was edited to pass), inconclusive.",
      annotations: CHANGES,
      input: {
        task: z.string().describe("What the change is meant to do, in a sentence"),
        trial_code_diff: optional("A unified diff against the baseline. Leave it out to try the working tree as it is"),
        test_cmd: optional("A shell line. Leave it out for the project's usual test command"),
        chaos: list("Fixtures of faults for both sides, such as client-abort or flaky-tool:name=curl,first=2"),
        baseline: optional("The commit to compare with. Default: HEAD"),
        ignore_existing: z.boolean().optional().describe("Do not judge tests that already fail without the change"),
        wait_seconds: wait,
      },
    },
    async (
      { task, trial_code_diff, test_cmd, chaos, baseline, ignore_existing, wait_seconds },
      { cwd, trials, namesFolder },
      context,
    ) => {
      const patch = trial_code_diff?.trim() ? Buffer.from(trial_code_diff) : undefined;
      const trial = new RunningTrial(
        {
          cwd,
          task,
          patch,
          command: test_cmd?.trim() || undefined,
          chaos: listOf(chaos),
          baseline: baseline || undefined,
          ignoreExisting: ignore_existing,
        },
        namesFolder,
      );
      trials.set(trial.id, trial);
      try {
        return await trial.await(context, wait_seconds * 1000);
      } finally {
        // Its caller will never learn the id.
        if (context.mcpReq.signal.aborted) await trial.cancel();
      }
    },
  ),
  hardknock_trial_status: tool(
    {
      title: "A trial's status and logs",
      description: "Wait for a running trial, or read an earlier one's verdict and the end of its logs.",
      annotations: CHANGES,
      input: {
        id: optional("The trial's id. Default: the latest"),
        logs: z.boolean().default(false).describe("Add the end of each side's last failing log"),
        cancel: z.boolean().default(false).describe("Stop a trial that you started"),
        wait_seconds: wait,
      },
    },
    async ({ id, logs, cancel, wait_seconds }, { cwd, trials, namesFolder }, context) => {
      const root = !id && namesFolder ? (await findRepository(cwd)).root : undefined;
      const running = [...trials.values()].findLast(
        (trial) => trial.id.startsWith(id ?? "") && (root === undefined || trial.judged?.root === root),
      );
      const answer = cancel ? await running?.cancel() : await running?.await(context, wait_seconds * 1000);
      const { verdict, id: finalId } = (answer?.structuredContent ?? {}) as { verdict?: string | null; id?: string };
      if (answer && !(logs && verdict)) return answer;
      const { trial, runs = [] } = await viewTrial(cwd, finalId ?? (id || undefined), { logs, diff: false });
      if (!trial.result)
        return reply(`Trial ${trial.id} is running elsewhere, or was stopped.`, {
          id: trial.id,
          status: "unfinished",
          verdict: null,
        });
      const telling = ["old", "new"].flatMap((side) => {
        const own = runs.filter(({ cell }) => cell.startsWith(side));
        return own.findLast(({ passed }) => !passed) ?? own.slice(-1);
      });
      const ends = telling.map((run) => ({
        ...run,
        log: run.log && lastLines(run.log, LOG_LINES).slice(-LONGEST_LOG),
      }));
      return trialReply(
        trial.result,
        running?.judged,
        logs ? renderRuns(ends, trial.question.contest, (_, text) => text) : undefined,
      );
    },
  ),
  hardknock_lessons: tool(
    {
      title: "Lessons for a path or an error",
      description:
        "What experiments have proven in this repository: commands to avoid and prefer, and past fixes. Give the paths that you are about to work on, or an error that you have met.",
      annotations: READS,
      input: { path: list("Files or folders"), error: optional("An error's text, or some words to search for") },
    },
    async ({ path, error }, { cwd, agent }) => {
      const found = error?.trim() ? await findLessons({ cwd, agent }, error, MOST_FOUND) : undefined;
      const inScope = found && listOf(path).length === 0 ? [] : await contextFor(cwd, listOf(path), undefined);
      return lessonsReply([...new Map([...(found ?? []), ...inScope].map((lesson) => [lesson.id, lesson])).values()]);
    },
  ),
  hardknock_propose_lesson: tool(
    {
      title: "Propose a lesson",
      description:
        "File what you have learned for later agents: either a command to avoid and one to prefer, or the trial of a fix. It runs nothing. Commands stay a candidate until they are verified.",
      annotations: CHANGES,
      input: {
        insight: z.string().describe("What was learned, in a sentence"),
        avoid: optional("The command that goes wrong"),
        prefer: optional("The command that works"),
        check: optional("A command that passes only after prefer"),
        trial: optional("In place of commands, the id of a trial that was improved"),
        scope: list("Files, folders or globs where it applies"),
      },
    },
    async ({ insight, trial, scope, avoid, prefer, check }, { cwd, agent }) => {
      if (trial && (avoid || prefer))
        throw new DojoError("usage", "A lesson is of a trial or of two commands.", "Give one or the other.");
      const draft = { insight, scope: listOf(scope) };
      const lesson = trial
        ? await addLessonFromTrial({ ...draft, trial }, { cwd, by: agent })
        : await proposeLesson(cwd, { ...draft, avoid, prefer, check: check || undefined }, agent);
      const { id, status, reason } = lesson;
      return reply(
        `Lesson ${lessonLabel(id)} is ${status === "candidate" ? "a candidate" : status}: ${reason}. A person sees it in \`dojo lesson review\`.`,
        {
          ...briefOf(lesson),
          reason,
        },
      );
    },
  ),
  hardknock_check_command: tool(
    {
      title: "Check a command",
      description: "Ask whether a shell command is known to go wrong here or cannot be undone. It does not run it.",
      annotations: READS,
      input: { command: z.string().describe("A shell line") },
    },
    async ({ command }, { cwd }) => {
      const { decision, reason, rule } = await checkCommand(cwd, command, false);
      return reply(`${decision}: ${reason}`, { decision, reason, rule });
    },
  ),
};
