import { CLIENTS, type Client } from "../core/clients.ts";
import { lessonLabel } from "../core/lesson.ts";
import { count } from "../core/words.ts";
import { oneLine } from "../report/paint.ts";
import { OVERVIEW, SHARED_SKILLS } from "./client-files.ts";
import type { ContextFile } from "./context-file.ts";
import { type ClientInUse, clientsInUse } from "./detect-clients.ts";
import { ContextDraft } from "./draft.ts";
import { ContextFileIndex } from "./file-index.ts";
import { Folders } from "./folders.ts";
import { tripsHermes } from "./hermes-scan.ts";
import { draftInstructions, ROOT_PREAMBLE } from "./instructions.ts";
import { clearBlock, renderBlock } from "./managed-block.ts";
import { mergeEntries } from "./merge-entries.ts";
import { inFull, type ListedLesson } from "./outline.ts";
import { draftRules } from "./rules.ts";
import { draftSkills, withoutRivalSkills } from "./skills.ts";
import { TargetFiles } from "./target-files.ts";

export interface ContextInput {
  root: string;
  /** Every tracked file, and every untracked one that is not ignored, from the root. */
  paths: string[];
  /** The proven ones. */
  lessons: ListedLesson[];
  /** Whether the store knows this lesson as retired, refuted or purged. */
  isWithdrawn(label: string): boolean;
  /** The budget of each file. */
  tokens: number;
  /** The user's setting. Without it, they are detected. */
  clients?: Client[] | undefined;
}

export interface ContextChange {
  /** From the root, with links followed. */
  path: string;
  /** Null deletes. Bytes, since the user's part of a file need not be UTF-8. */
  content: Buffer | null;
  action: "create" | "update" | "delete";
}

export interface ContextPlan {
  /** None means that the files are up to date. */
  changes: ContextChange[];
  notices: string[];
}

/** Works out what `--write` would change. It only reads. */
export function planContext(input: ContextInput): ContextPlan {
  const fileIndex = new ContextFileIndex(input.root, input.paths);
  const known = new Set(input.lessons.map(({ id }) => lessonLabel(id)));
  const draft = new ContextDraft(fileIndex, input.tokens, (label) => !known.has(label) && !input.isWithdrawn(label));
  const clients = clientsInUse(fileIndex, input.clients);
  const targetFiles = new TargetFiles(fileIndex, new Folders(input.root, input.paths), clients);
  const lessons = withoutRivalSkills(mergeEntries(input.lessons, fileIndex));

  const overview = fileIndex.fileAt(OVERVIEW);
  if (overview !== undefined) draft.fill(overview, { preamble: ROOT_PREAMBLE }, inFull(lessons));
  else draft.notices.add(`${OVERVIEW} is not written: it is not a plain file inside the repository.`);
  const offers = draftInstructions(draft, targetFiles, lessons);
  for (const client of clients) {
    const rest = lessons.filter((lesson) => !offers.get(client)?.has(lesson));
    if (client.rules) draftRules(draft, client.rules, rest);
  }
  for (const folder of [SHARED_SKILLS, ...clients.flatMap(({ skills }) => skills ?? [])])
    draftSkills(draft, folder, lessons);
  moveForeignEntries(draft, targetFiles, overview);
  dropEmptyBlocks(draft, targetFiles);

  const unserved = lessons.length > 0 ? describeUnserved(clients, targetFiles, input.clients === undefined) : [];
  return { changes: changesOf(draft), notices: [...unserved, ...draft.notices].map(oneLine) };
}

/** When a folder's instructions move to another file, the entries that only the old one had move with them. */
function moveForeignEntries(draft: ContextDraft, targetFiles: TargetFiles, overview: ContextFile | undefined): void {
  const labelsOf = (file: ContextFile | undefined) =>
    (file && draft.blocks.get(file)?.entries.map(({ label }) => label)) ?? [];
  const placed = new Set([...draft.blocks.keys()].filter((file) => file !== overview).flatMap(labelsOf));
  for (const { file, folder } of draft.fileIndex.managed.values()) {
    if (draft.blocks.has(file)) continue;
    const homes = folder === undefined ? [] : targetFiles.targetsOf(folder).filter(({ clients }) => clients.length > 0);
    let lost = 0;
    for (const entry of draft.foreignIn(file).filter(({ label }) => !placed.has(label))) {
      const blocks = tripsHermes(entry.text) ? [] : homes.flatMap((home) => draft.blocks.get(home.file) ?? []);
      for (const block of blocks) block.entries.push(entry);
      if (blocks.length > 0) placed.add(entry.label);
      else if (!labelsOf(overview).includes(entry.label)) lost += 1;
    }
    if (lost > 0)
      draft.notices.add(
        `${file.path} is no longer in use, and held ${count(lost, "lesson")} that this store has not seen.`,
      );
  }
}

/** A root file keeps a block without entries, as a pointer, while any other file has some. */
function dropEmptyBlocks({ blocks }: ContextDraft, targetFiles: TargetFiles): void {
  const hasLessons = [...blocks.values()].some(({ entries }) => entries.length > 0);
  const pointers = hasLessons ? targetFiles.targetsOf("").map(({ file }) => file) : [];
  for (const [file, { entries }] of blocks) if (entries.length === 0 && !pointers.includes(file)) blocks.delete(file);
}

function describeUnserved(clients: ClientInUse[], targetFiles: TargetFiles, wereDetected: boolean): string[] {
  if (clients.length === 0 && wereDetected)
    return [
      `No client was detected, so none loads these lessons. Set \`clients\` in .hardknock/config.toml to any of ${CLIENTS.join(", ")}.`,
    ];
  return clients
    .filter(({ name, rules }) => rules === undefined && targetFiles.obstacles.has(name))
    .map(({ name }) => `No file is written for ${name}: ${targetFiles.obstacles.get(name)}.`);
}

function changesOf({ blocks, fileIndex }: ContextDraft): ContextChange[] {
  const contents = new Map<ContextFile, Buffer | null>();
  for (const [file, block] of blocks) contents.set(file, renderBlock(file, block));
  for (const { file, folder } of fileIndex.managed.values())
    if (!blocks.has(file)) contents.set(file, clearBlock(file, folder === undefined));
  return [...contents]
    .filter(([{ bytes }, content]) => content === null || !bytes?.equals(content))
    .map(([{ path, bytes }, content]): ContextChange => {
      if (content === null) return { path, content, action: "delete" };
      return { path, content, action: bytes === undefined ? "create" : "update" };
    })
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}
