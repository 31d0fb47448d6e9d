import { relative } from "node:path";
import { refreshReflexes } from "../../reflex/compile.ts";
import { matchingLine } from "../../reflex/fire.ts";
import { type NormalizedCommand, normalizeLine } from "../../reflex/normalize-command.ts";
import { isVariant } from "../../reflex/variant.ts";
import { awaitsOutcome, noteOutcome } from "../../store/firings.ts";
import { addSuccess, hasSucceeded } from "../../store/reflexes.ts";
import { withoutSecrets } from "../guard.ts";
import { describeAction } from "./before.ts";
import type { HookSession } from "./hook-call.ts";

const LONGEST_LINE = 1000;
const MOST_CANDIDATES = 5;
const MOST_FAILURES_KEPT = 5;

interface Run {
  line: string;
  /** From the root. */
  folder: string;
}

/** Learns from a tool that has run. Nothing is ever run here. */
export async function learnFrom(hookSession: HookSession): Promise<void> {
  const { event, store, root, notes, place, session } = hookSession;
  const { action, outcome } = event;
  if (action?.kind === "edit") {
    notes.claim("edited");
    // Whatever works next may work because of the edit.
    notes.take("failures");
  }
  if (action?.kind !== "shell" || outcome?.failed === undefined) return;
  if (awaitsOutcome(store, session)) noteOutcome(store, session, await describeAction(action, root), outcome.failed);
  const run = { line: action.command.replace(/\s+2>&1\s*$/, "").trim(), folder: relative(root, place.cwd) };
  if (run.line.length > LONGEST_LINE || hidesExitCode(run.line)) return;
  const isKnown = hasSucceeded(store, run.line, run.folder);
  if (!isKnown && (await withoutSecrets(run.line, root)) !== run.line) return;

  const failures = JSON.parse(notes.get("failures") ?? "[]") as Run[];
  if (outcome.failed) return notes.set("failures", JSON.stringify([run, ...failures].slice(0, MOST_FAILURES_KEPT)));
  const commands = normalizeLine(run.line, root, run.folder);
  refreshReflexes(store, root);
  const disproved = matchingLine(store, commands, place.env);
  // A write makes the agent wait for the disk, and most commands have worked before.
  if (!isKnown || disproved.length > 0) addSuccess(store, { ...run, at: new Date().toISOString() });
  refreshReflexes(store, root, disproved);
  await proposeVariant(hookSession, run, commands, failures);
}

/** In `a | b` or `a; b` the exit code says nothing of `a`. */
function hidesExitCode(line: string): boolean {
  return /[|;\n`]|\$\(|(?<![&>])&(?![&>])|^!/.test(line.replace(/'[^']*'|"[^"$`]*"/g, ""));
}

async function proposeVariant(
  hookSession: HookSession,
  { line, folder }: Run,
  commands: NormalizedCommand[],
  failures: Run[],
): Promise<void> {
  const { root, notes, place } = hookSession;
  const cured = failures.find(
    (failure) => failure.folder === folder && isVariant(normalizeLine(failure.line, root, folder), commands),
  );
  if (cured || failures.some((failure) => failure.line === line)) notes.take("failures");
  if (cured === undefined || notes.all("proposed ").length >= MOST_CANDIDATES) return;
  const draft = {
    insight: `\`${line.slice(0, 400)}\` works where \`${cured.line.slice(0, 400)}\` fails.`,
    avoid: cured.line,
    prefer: line,
  };
  const { id } = await (await import("../manage-lessons/propose.ts")).proposeLesson(place.cwd, draft, {
    kind: "agent",
    name: hookSession.client,
  });
  notes.set(`proposed ${id}`);
}
