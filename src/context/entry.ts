import { type Fix, type Lesson, lessonLabel } from "../core/lesson.ts";
import { count, describeConfidence, listSome } from "../core/words.ts";
import { REDACTED, redactor } from "../process/redact.ts";
import { shortId } from "../report/paint.ts";
import { code, command, commandInSkill, prose } from "./escape-markdown.ts";

const CHARACTERS_A_TOKEN = 4;
/** No entry is smaller. */
const FEWEST_TOKENS = 20;
/** So many lessons that do not fit show that the budget is as good as spent. */
const MOST_MISSES = 50;
const MOST_NAMES = 3;
const LONGEST_EXCERPT = 160;

/** Its lines are no list, since some versions of Gemini follow an `@` import inside a list's code spans. */
export function renderEntry(lesson: Lesson): string {
  const { skill } = lesson;
  if (skill === null) return entryOf(lesson, adviceOf(lesson, command));
  const steps = `the ${count(skill.steps.length, "step")} of the skill ${code(skill.name)}`;
  return entryOf(lesson, [
    `PREFER: ${steps}, which \`dojo lesson show ${lessonLabel(lesson.id)}\` prints`,
    ...adviceOf({ ...lesson, prefer: null }, command),
  ]);
}

/** The entry with the steps themselves, for a SKILL.md. */
export function renderSkillEntry(lesson: Lesson, steps: string[]): string {
  return entryOf(lesson, adviceOf({ ...lesson, prefer: steps.join("\n") }, commandInSkill));
}

/** The lessons that fit, in the given order. It reads no further than it must. */
export function withinBudget(lessons: Iterable<Lesson>, tokens: number): Lesson[] {
  const taken: Lesson[] = [];
  let left = tokens;
  let misses = 0;
  if (left < FEWEST_TOKENS) return taken;
  for (const lesson of lessons) {
    const cost = tokensOf(renderEntry(lesson));
    if (cost <= left) {
      taken.push(lesson);
      left -= cost;
    } else misses += 1;
    if (left < FEWEST_TOKENS || misses === MOST_MISSES) break;
  }
  return taken;
}

/** The cost of a paragraph, with the blank line after it. */
export function tokensOf(text: string): number {
  return Math.ceil((text.length + 2) / CHARACTERS_A_TOKEN);
}

/** The glob is spelled out because scope.ts loads picomatch, which fast commands do without. */
export function isEverywhere(scope: string[]): boolean {
  return scope.length === 0 || scope.includes("**");
}

function entryOf(lesson: Lesson, advice: string[]): string {
  const marks = `${lesson.status === "stale" ? "(stale) " : ""}${lesson.reviewed ? "" : "(unreviewed) "}`;
  return [
    `TRIGGER: ${triggerOf(lesson)}${lesson.underFaults ? `, under the faults ${lesson.chaos.map(excerpt).join(", ")}` : ""}`,
    `LESSON: ${marks}${prose(masked(lesson.insight))}`,
    `PROVENANCE: ${provenanceOf(lesson)}`,
    ...advice,
  ]
    .join("\n")
    .trimEnd();
}

function triggerOf({ scope, folder, fix }: Lesson): string {
  if (fix?.trigger) return `${excerpt(fix.trigger.code)} in ${code(fix.trigger.file)}`;
  const files = isEverywhere(scope) ? "any file" : scope.map(code).join(", ");
  return folder === "" ? files : `${files}; commands run in ${code(folder)}`;
}

function provenanceOf({ id, confidence, basis, trials, status, drift }: Lesson): string {
  const trial = basis === null ? trials[0] : basis.trial;
  const facts = [
    `lesson ${lessonLabel(id)}`,
    ...(confidence === null ? [] : [describeConfidence(confidence)]),
    ...(trial ? [`trial ${prose(shortId(trial))}`] : []),
    ...(basis?.trial === null ? ["promoted by a person"] : []),
  ].join(", ");
  return status === "stale" && drift.length > 0 ? `${facts}; since its proof: ${names(drift)}` : facts;
}

function adviceOf({ prefer, avoid, fix }: Lesson, quote: (line: string) => string): string[] {
  if (fix !== null) return patchAdviceOf(fix);
  return [
    ...(prefer === null ? [] : [`PREFER:${quote(masked(prefer))}`]),
    ...(avoid === null ? [] : [`AVOID:${quote(masked(avoid))}`]),
  ];
}

function patchAdviceOf({ files, tests, trigger }: Fix): string[] {
  const change = files.length > 0 ? `the change to ${names(files)}` : "the change";
  return [
    `PREFER: keeping ${change}${tests.length > 0 ? `, which fixed ${names(tests)}` : ""}`,
    `AVOID: ${trigger === null ? "undoing it" : "bringing that code back"}`,
  ];
}

function names(items: string[]): string {
  return listSome(items.map(excerpt), MOST_NAMES);
}

/** An earlier version may have stored a password that it did not recognize. */
export function masked(text: string): string {
  const hidden = redactor([]).quickly(text);
  return hidden.split(REDACTED).length > text.split(REDACTED).length ? hidden : text;
}

function excerpt(raw: string): string {
  const text = masked(raw);
  return code(text.length > LONGEST_EXCERPT ? `${text.slice(0, LONGEST_EXCERPT)}...` : text);
}
