import { relative } from "node:path";
import { refreshReflexes } from "../../reflex/arm.ts";
import { matchingLine } from "../../reflex/fire.ts";
import { gistsOfLine } from "../../reflex/gist.ts";
import { isVariant } from "../../reflex/variant.ts";
import { noteOutcome } from "../../store/firings.ts";
import { addSuccess } from "../../store/reflexes.ts";
import { withoutSecrets } from "../guard.ts";
import type { Stay } from "./answer.ts";
import { describeAction } from "./before.ts";

const LONGEST_LINE = 1000;
const MOST_CANDIDATES = 5;
const MOST_FAILURES_KEPT = 5;

/** Learns from a tool that has run. Nothing is ever run here. */
export async function learnFrom(stay: Stay): Promise<void> {
  const { event, store, root, notes, place, session } = stay;
  const { action, outcome } = event;
  if (action?.kind === "edit") {
    notes.claim("edited");
    // Whatever works next may work because of the edit.
    notes.take("failures");
  }
  if (action?.kind !== "shell" || outcome?.failed === undefined) return;
  noteOutcome(store, session, await describeAction(action), outcome.failed);
  // In `a | b` or `a; b` the exit code says nothing of `a`.
  const line = action.command.replace(/\s+2>&1\s*$/, "").trim();
  if (
    line.length > LONGEST_LINE ||
    /[|;\n`]|\$\(|(?<![&>])&(?![&>])|^!/.test(line.replace(/'[^']*'|"[^"$`]*"/g, "")) ||
    (await withoutSecrets(line)) !== line
  )
    return;

  const folder = relative(root, place.cwd);
  const failures = JSON.parse(notes.get("failures") ?? "[]") as { line: string; folder: string }[];
  if (outcome.failed)
    return notes.set("failures", JSON.stringify([{ line, folder }, ...failures].slice(0, MOST_FAILURES_KEPT)));
  const gists = gistsOfLine(line, root, folder);
  addSuccess(store, { line, folder, at: new Date().toISOString() });
  refreshReflexes(store, root, matchingLine(store, gists, place.env));

  const cured = failures.find(
    (failure) => failure.folder === folder && isVariant(gistsOfLine(failure.line, root, folder), gists),
  );
  if (cured || failures.some((failure) => failure.line === line)) notes.take("failures");
  if (cured === undefined || notes.all("proposed ").length >= MOST_CANDIDATES) return;
  const draft = {
    insight: `\`${line.slice(0, 400)}\` works where \`${cured.line.slice(0, 400)}\` fails.`,
    avoid: cured.line,
    prefer: line,
  };
  const { id } = await (await import("../lesson/propose.ts")).proposeLesson(place.cwd, draft, {
    kind: "agent",
    name: stay.client,
  });
  notes.set(`proposed ${id}`);
}
