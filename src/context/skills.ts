import { type Lesson, lessonLabel, type Skill } from "../core/lesson.ts";
import { folderOf, nameOf } from "../core/paths.ts";
import type { ContextDraft } from "./draft.ts";
import { masked, renderSkillEntry } from "./entry.ts";
import { yamlString } from "./escape-markdown.ts";
import { blockOf, type ManagedBlock } from "./managed-block.ts";
import type { ListedLesson } from "./outline.ts";

const NAME = /^(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*$/;
/** In code points. The format allows 1,024 characters, which a client may count in UTF-16. */
const LONGEST_DESCRIPTION = 500;
const PREAMBLE = "Run the steps under PREFER in order, in one shell. Stop if one fails.";

/** Leaves one lesson for each skill name: the first to be proven. */
export function withoutRivalSkills(lessons: ListedLesson[]): ListedLesson[] {
  const ageOf = ({ basis, id }: Lesson) => `${basis?.at ?? "never"} ${id}`;
  const holders = new Map<string, Lesson>();
  for (const lesson of lessons) {
    if (lesson.skill === null) continue;
    const holder = holders.get(lesson.skill.name);
    if (holder === undefined || ageOf(lesson) < ageOf(holder)) holders.set(lesson.skill.name, lesson);
  }
  return lessons.filter((lesson) => lesson.skill === null || holders.get(lesson.skill.name) === lesson);
}

export function draftSkills(draft: ContextDraft, folder: string, lessons: ListedLesson[]): void {
  const { fileIndex } = draft;
  const wanted = new Map(
    lessons.flatMap((lesson) => (lesson.skill && NAME.test(lesson.skill.name) ? [[lesson.skill.name, lesson]] : [])),
  );
  const held = fileIndex
    .skillsIn(folder)
    .filter((path) => draft.foreignIn(fileIndex.fileAt(path)).length > 0)
    .map((path) => nameOf(folderOf(path)));
  for (const name of draft.capped("skills", held, wanted.keys())) {
    const file = draft.claim(`${folder}/${name}/SKILL.md`);
    const lesson = wanted.get(name);
    if (file === undefined) continue;
    if (held.includes(name)) draft.blocks.set(file, blockOf(file));
    else if (lesson?.skill) draft.blocks.set(file, skillBlock(lesson, lesson.skill));
  }
}

function skillBlock(lesson: Lesson, { name, steps }: Skill): ManagedBlock {
  const description = yamlString(
    `${lesson.reviewed ? "" : "(unreviewed) "}${masked(lesson.insight)}`,
    LONGEST_DESCRIPTION,
  );
  // YAML reads a bare 123 or null as something other than a name.
  const isPlain = /^[a-z]/.test(name) && !/^(?:true|false|null|yes|no|on|off|y|n)$/.test(name);
  return {
    frontMatter: `---\nname: ${isPlain ? name : `"${name}"`}\ndescription: ${description}\n---\n\n`,
    preamble: PREAMBLE,
    entries: [{ label: lessonLabel(lesson.id), text: renderSkillEntry(lesson, steps) }],
  };
}
