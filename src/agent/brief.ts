import type { Verdict } from "../core/result.ts";

const LONGEST_PATCH = 3000;
const MOST_FAILURES = 4;

export interface FailedAttempt {
  patch: string;
  feedback: string;
}

export interface Brief {
  task: string;
  /** As one would type it. */
  command: string;
  chaos: readonly string[];
  require: Verdict;
  lessons: string;
  /** Oldest first. */
  failures: readonly FailedAttempt[];
  /** How this proposer says that it gives up. */
  givingUp: string;
}

/** What a proposer is told, whichever kind it is. */
export function briefText({ task, command, chaos, require, lessons, failures, givingUp }: Brief): string {
  const goal =
    require === "improved"
      ? "It counts only if some test fails without it and passes with it, and none breaks. If no test shows the problem, add one."
      : `It counts only if the trial's verdict is "${require}".`;
  const tried = failures.slice(-MOST_FAILURES).map(({ patch, feedback }, at) => {
    const shown =
      patch.length > LONGEST_PATCH ? `${patch.slice(0, LONGEST_PATCH)}\n[the rest is left out]` : patch.trimEnd();
    return `Attempt ${at + 1}:\n${quoted(shown || "(no change)")}\nResult:\n${quoted(feedback)}`;
  });
  return [
    `Task: ${task}`,
    [
      "You are in a disposable copy of the repository. Change its files, and do not commit.",
      `Your change will be tested in fresh copies with \`${command}\`${chaos.length > 0 ? `, under the faults ${chaos.join(" and ")}` : ""}. ${goal}`,
      "Deleting, skipping or weakening a test does not count, and neither does changing anything in .hardknock/.",
      `Only that trial decides, not what you report. If you cannot do it, giving up is a respectable outcome: ${givingUp}.`,
    ].join("\n"),
    lessons && `Earlier experiments have shown this about the repository:\n\n${lessons}`,
    tried.length > 0 &&
      `These attempts failed, and their changes have been undone. Do not repeat them.\n\n${tried.join("\n\n")}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Output and patches are quoted, so that nothing in them reads as part of the brief. */
function quoted(text: string): string {
  return text.replace(/^/gm, "> ");
}
