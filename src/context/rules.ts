import { createHash } from "node:crypto";
import { baseOf } from "../lesson/scope.ts";
import type { RuleFormat } from "./client-files.ts";
import { type ContextDraft, groupBy } from "./draft.ts";
import { isEverywhere } from "./entry.ts";
import { cached } from "./file-index.ts";
import { HEADING } from "./instructions.ts";
import { inFull, type ListedLesson } from "./outline.ts";

const MOST_ALTERNATIVES = 32;
const LONGEST_SLUG = 40;

/** One rule for each scope. Its name follows from the scope, so every clone puts a lesson in the same file. */
export function draftRules(draft: ContextDraft, format: RuleFormat, lessons: ListedLesson[]): void {
  const { fileIndex } = draft;
  const paths = new Map<string, string>();
  const byPath = groupBy(lessons, ({ scope }) =>
    cached(paths, scope.join("\n"), () => `${format.folder}/${ruleNameOf(scope)}${format.extension}`),
  );
  const held = fileIndex.rulesIn(format).filter((path) => draft.foreignIn(fileIndex.fileAt(path)).length > 0);
  for (const path of draft.capped(`rules in ${format.folder}`, held, byPath.keys())) {
    const file = draft.claim(path);
    const group = byPath.get(path) ?? [];
    const frontMatter = group[0] && format.frontMatter(portableGlobs(group[0].scope));
    if (file !== undefined) draft.fill(file, { preamble: HEADING, frontMatter }, inFull(group));
  }
}

function ruleNameOf(scope: string[]): string {
  if (isEverywhere(scope)) return "dojo";
  const globs = scope.toSorted().join("\n");
  const words =
    globs
      .toLowerCase()
      .slice(0, LONGEST_SLUG)
      .match(/[a-z0-9]+/g) ?? [];
  return ["dojo", ...words, createHash("sha256").update(globs).digest("hex").slice(0, 8)].join("-");
}

/** Globs without braces or commas, and with `?` for whatever YAML or a client's matcher could take for syntax. */
function portableGlobs(scope: string[]): string[] {
  if (isEverywhere(scope)) return [];
  const globs = scope.flatMap(alternativesOf).map((glob) => glob.replace(/[^\p{L}\p{M}\p{N}*?/._-]|-(?=--)/gu, "?"));
  return [...new Set(globs)].sort();
}

function alternativesOf(glob: string): string[] {
  const globs = [glob];
  for (let at = 0; at < globs.length; ) {
    const [, head, choices, tail] = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/.exec(globs[at] ?? "") ?? [];
    if (choices === undefined) at += 1;
    else globs.splice(at, 1, ...choices.split(",").map((choice) => `${head}${choice}${tail}`));
    if (globs.length > MOST_ALTERNATIVES) return [baseOf(glob) === "" ? "**" : `${baseOf(glob)}/**`];
  }
  return globs;
}
