import { statSync } from "node:fs";
import { isAbsolute, join, posix, relative } from "node:path";
import { DojoError } from "../../core/errors.ts";
import { ifPresent } from "../../core/files.ts";
import type { Claim } from "../../core/lesson.ts";
import { inFolder, replaceFolder } from "../../core/paths.ts";
import type { Repository } from "../../git/repository.ts";
import { commandsOf, problemInClaim, procedureOf } from "../../lesson/claim.ts";
import { EVERYWHERE, isLiteral, problemInGlob } from "../../lesson/scope.ts";
import { REDACTED, type Redact } from "../../process/redact.ts";

/** A claim as it was typed. Paths are from where the user stands. */
export interface LessonDraft {
  insight: string;
  scope?: readonly string[];
  watch?: readonly string[];
  chaos?: readonly string[];
  avoid?: string;
  prefer?: string;
  check?: string;
  given?: string;
  skill?: string;
  steps?: readonly string[];
}

/** One spelling for all the ways to type the same claim, so that they have one id. */
export function claimOf(draft: LessonDraft, repository: Repository): Claim {
  const { root, folder } = repository;
  const globs = (typed: readonly string[] = []): string[] =>
    [...new Set(typed.map((each) => globOf(each, repository)))].sort();
  const line = (typed: string | undefined): string | null => (typed === undefined ? null : portable(typed, repository));
  const steps = (draft.steps ?? []).map((step) => portable(step, repository));
  if (draft.skill === undefined ? steps.length > 0 : draft.prefer !== undefined) {
    throw new DojoError(
      "usage",
      "A skill has --skill NAME and a --step for each step, in place of --prefer.",
      "Give one form or the other.",
    );
  }
  return {
    insight: draft.insight.replaceAll(`${root}/`, "").replace(/\s+/g, " ").trim().normalize(),
    scope: draft.scope?.length ? globs(draft.scope) : [inFolder(folder, EVERYWHERE)],
    watch: globs(draft.watch),
    chaos: (draft.chaos ?? []).map((ref) => portable(ref, repository)),
    folder,
    avoid: line(draft.avoid),
    prefer: steps.length > 0 ? procedureOf(steps) : line(draft.prefer),
    check: line(draft.check),
    given: line(draft.given),
    skill: draft.skill === undefined ? null : { name: draft.skill, steps },
    fix: null,
  };
}

/** A lesson is kept for good and is meant to be shared, so a secret is refused and not masked. */
export async function requireSound(claim: Claim, redact: Redact): Promise<void> {
  const fault = problemInClaim(claim);
  if (fault) throw new DojoError("bad_lesson", `This cannot be a lesson: ${fault}.`, "See `dojo lesson add --help`.");
  for (const text of [claim.insight, ...commandsOf(claim), ...claim.chaos]) {
    const masked = await redact(text);
    if (!masked.includes(REDACTED)) continue;
    const hint = "Name a variable in its place, in single quotes: '... $DATABASE_URL'";
    throw new DojoError("bad_lesson", `A lesson cannot hold a secret: ${masked}`, hint);
  }
}

/** As in .gitignore, a pattern without a slash matches at any depth. A folder stands for all that is in it. */
function globOf(typed: string, { root, folder }: Repository): string {
  const text = typed.trim();
  if (text === "" || text.startsWith("!")) return text;
  const floats = !isLiteral(text) && !text.includes("/") && text !== EVERYWHERE;
  const anchored = isAbsolute(text) ? relative(root, text) : posix.join(folder, floats ? `**/${text}` : text);
  const path = anchored.replace(/^\.\/?$|\/+$/g, "");
  const isFolder =
    text.endsWith("/") ||
    (!problemInGlob(path || "root") && ifPresent(() => statSync(join(root, path)))?.isDirectory());
  return isFolder ? inFolder(path, EVERYWHERE) : path;
}

/** The checkout's own path means nothing in another clone. */
function portable(line: string, { root, folder }: Repository): string {
  const text = line.replace(/\r\n/g, "\n").trim();
  // After a change of folder, a relative path would lead elsewhere.
  const moves = /\b(?:cd|pushd)\s/.exec(text);
  const followsMove = moves !== null && text.lastIndexOf(root) > moves.index + moves[0].length + 1;
  return followsMove ? text : replaceFolder(text, root, relative(join(root, folder), root) || ".");
}
