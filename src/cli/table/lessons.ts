import { LESSON_STATUSES } from "../../core/lesson.ts";
import {
  attachDiff,
  budget,
  type CommandDefinition,
  type Commands,
  chaos,
  flag,
  isolation,
  json,
  lesson,
  scope,
  timeout,
  value,
  yes,
} from "./definitions.ts";

const limit = (usual: string) => ({ ...value(`How many [default: ${usual}]`), short: "n" });
const proving = {
  sandbox: flag("On by default. --no-sandbox lets the commands reach real outside state"),
  reset: value("With --no-sandbox, restores outside state before each run"),
  timeout,
  budget,
  isolation,
  yes,
  json,
};
const decision = (describe: string, name: "promote" | "retire" | "purge"): CommandDefinition => ({
  describe,
  argument: lesson,
  options: { reason: value("Why, for the lesson's history"), yes, json },
  load: async () => ({ run: (await import("../commands/lesson-decide.ts"))[name] }),
});

export const LESSON_COMMANDS: Commands = {
  lesson: {
    describe: "Add, find, verify and retire lessons",
    commands: {
      add: {
        describe: "Claim a lesson, and promote it if a trial supports it",
        argument: { name: "insight", describe: "What was learned, in a sentence", required: true },
        options: {
          avoid: value("The command that goes wrong"),
          prefer: value("The command that works"),
          check: value("Passes after prefer, and fails after avoid and after doing nothing"),
          given: value("Brings about the situation before each run"),
          scope,
          chaos,
          watch: value("A file, folder or glob whose change makes the lesson stale"),
          skill: value("Makes it a skill of this name, with steps in place of --prefer"),
          step: value("One step of the skill; repeat it for each"),
          from: value("A patch trial to make the lesson of, in place of commands", "trials"),
          trigger: value("With --from, the piece of code that marks the fault"),
          "attach-diff": attachDiff,
          ...proving,
        },
        load: () => import("../commands/lesson-add.ts"),
      },
      list: {
        describe: "List lessons, newest first",
        options: {
          status: value(`Only those that are ${LESSON_STATUSES.join(", ")}`, LESSON_STATUSES),
          limit: limit("all"),
          json,
        },
        load: () => import("../commands/lesson-list.ts"),
      },
      show: {
        describe: "Show a lesson",
        argument: lesson,
        options: { json },
        load: () => import("../commands/lesson-show.ts"),
      },
      search: {
        describe: "Find lessons by words, or by a pasted error",
        argument: { name: "text", describe: "[default: standard input]", several: true },
        options: { limit: limit("10"), json },
        load: () => import("../commands/lesson-search.ts"),
      },
      verify: {
        describe: "Prove lessons again on today's code",
        argument: {
          ...lesson,
          describe: `${lesson.describe} [default: all that are proven or stale]`,
          required: false,
        },
        options: { stale: flag("Those that are stale"), imported: flag("Those that came by sync"), ...proving },
        load: () => import("../commands/lesson-verify.ts"),
      },
      review: {
        describe: "Go through candidates, imports and agents' prose",
        options: proving,
        load: () => import("../commands/lesson-review.ts"),
      },
      promote: decision("Make a lesson proven on your own word", "promote"),
      retire: decision("Withdraw a lesson", "retire"),
      purge: decision("Erase a lesson here, and for everyone at the next sync", "purge"),
    },
  },
  why: {
    describe: "Show what stands behind a lesson",
    argument: lesson,
    options: { logs: flag("Print the output of each run"), json },
    load: () => import("../commands/why.ts"),
  },
  context: {
    describe: "Print the lessons in scope, or write them to agents' context files",
    argument: { name: "path", describe: "Files or folders [default: this folder]", several: true },
    options: {
      write: flag("Write the context files"),
      check: flag("Exit 1 if --write would change one"),
      tokens: value("The budget for what is printed [default: 1000]"),
      json,
    },
    load: () => import("../commands/context.ts"),
  },
  sync: {
    describe: "Exchange lessons with a Git remote",
    argument: { name: "remote", describe: "A remote, URL or path [default: origin]" },
    options: {
      push: flag("Send to a remote that is not this repository's own. --no-push only receives"),
      sign: flag("On where Git has an SSH signing key. --no-sign turns it off"),
      "dry-run": flag("Only say what would come and go"),
      json,
    },
    load: () => import("../commands/sync.ts"),
  },
};
