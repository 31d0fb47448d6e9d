import pLimit from "p-limit";
import type { CellTrees } from "../core/cells.ts";
import { folderOf } from "../core/paths.ts";
import { settleAll } from "../core/settle-all.ts";
import { rulesFor, settingsSwapFor } from "../ecosystems/test-files.ts";
import type { Versions } from "../ecosystems/test-rules.ts";
import type { ObjectStore } from "../git/object-store.ts";
import type { ObjectReader } from "../git/reader.ts";
import { type Change, type Edit, type Entry, editTree, isFile, writeBlob } from "../git/trees.ts";
import { onlyLints } from "../runners/linters.ts";
import type { ResolvedCommand } from "../runners/resolve-command.ts";
import { RUNNER_SETTINGS_KEYS } from "../runners/settings.ts";
import { isModified, textsOf } from "./changed-file.ts";
import { swapInlineTests } from "./inline-tests.ts";
import { isTest } from "./is-test.ts";
import { movedExamples } from "./moved-examples.ts";
import { followMovedImports, type SourceMoves } from "./moved-imports.ts";
import { sourceTree } from "./source-tree.ts";
import type { TestPaths } from "./test-paths.ts";

/** Git answers look-ups far faster in a stream than one by one. */
const FILES_AT_ONCE = 64;
/** Where a folder loses and gains more tests than this, none is compared with another. */
const MOST_RENAMED_TESTS = 10;

export interface Crossing {
  cells: CellTrees;
  testFiles: string[];
}

export interface CrossRequest {
  objectStore: ObjectStore;
  reader: ObjectReader;
  baseline: string;
  candidate: string;
  changes: readonly Change[];
  resolved: ResolvedCommand;
  testPaths: TestPaths;
}

interface CrossContext extends CrossRequest {
  moves: SourceMoves;
  /** The tests that only one side has, by folder. */
  oneSided: ReadonlyMap<string, Change[]>;
  /** By path, the old examples to run in a file of the candidate. */
  examples: ReadonlyMap<string, string>;
}

/** What one changed file holds in the two crossed cells. */
interface Crossed {
  change: Change;
  oldNew: Entry | undefined;
  newOld: Entry | undefined;
}

/** Builds the two trees that pair each side's source with the other side's tests. */
export async function cross(request: CrossRequest): Promise<Crossing> {
  const { objectStore, reader, baseline, candidate, resolved } = request;
  const changes = onlyLints(resolved) ? [] : request.changes;
  const limit = pLimit(FILES_AT_ONCE);
  const forEach = <T>(use: (change: Change) => Promise<T>): Promise<T[]> =>
    settleAll(changes.map((change) => limit(use, change)));

  const trees = { old: sourceTree(objectStore, reader, baseline), new: sourceTree(objectStore, reader, candidate) };
  const answers = await forEach((change) => isTest(change, { ...request, trees }));
  const tests = new Set(changes.filter((_, at) => answers[at]));
  const source = changes.filter((change) => !tests.has(change));
  const context: CrossContext = {
    ...request,
    moves: {
      baseline: trees.old,
      candidate: trees.new,
      removed: source.filter((change) => !change.new).map(({ path }) => path),
      written: source.filter((change) => change.new).map(({ path }) => path),
    },
    oneSided: byFolder([...tests].filter((change) => !change.old || !change.new)),
    examples: await movedExamples(
      reader,
      source.filter(({ path }) => request.testPaths(path) !== false),
    ),
  };
  // A command that names a new test cannot run without it, so there the added tests stand on both sides.
  const needsAdded = [...tests].some((change) => !change.old && resolved.programFiles.has(change.path));
  const crossOne = async (change: Change): Promise<Crossed[]> => {
    if (!tests.has(change)) return crossSource(context, change);
    const file = await crossTest(context, change);
    return [needsAdded && !change.old ? { ...file, newOld: change.new } : file];
  };
  const crossed = (await forEach(crossOne)).flat();

  const whole = crossed.length === request.changes.length;
  const build = (from: "old" | "new", key: "oldNew" | "newOld"): Promise<string> | string => {
    const [own, other] = from === "old" ? [baseline, candidate] : [candidate, baseline];
    if (whole && crossed.every((file) => file[key] === file.change[from === "old" ? "new" : "old"])) return other;
    const edits: Edit[] = crossed
      .filter((file) => file[key] !== file.change[from])
      .map((file) => ({ path: file.change.path, entry: file[key] }));
    return editTree(objectStore, own, edits);
  };
  const [oldNew, newOld] = await settleAll([build("old", "oldNew"), build("new", "newOld")]);
  return {
    cells: { "old/old": baseline, "old/new": oldNew, "new/old": newOld, "new/new": candidate },
    testFiles: crossed.map(({ change }) => change.path),
  };
}

/** A test travels whole, except for imports that follow a moved module: those travel with the source. */
async function crossTest(context: CrossContext, change: Change): Promise<Crossed> {
  const { path } = change;
  const mayFollow = context.moves.removed.length > 0 && rulesFor(path) !== undefined;
  for (const { old, new: now } of mayFollow ? versionsOf(change, context.oneSided) : []) {
    const texts = await textsOf(context.reader, { path, old, new: now });
    const followed = await followMovedImports(path, texts, context.moves);
    if (followed === texts) continue;
    const [oldNew, newOld] = await settleAll([
      change.new && entryFor(context, change, texts, followed.new),
      change.old && entryFor(context, change, texts, followed.old),
    ]);
    return { change, oldNew, newOld };
  }
  return { change, oldNew: change.new, newOld: change.old };
}

/** A test that is renamed with its module may have its other version in any test that its folder gains or loses. */
function versionsOf(change: Change, oneSided: CrossContext["oneSided"]): Pick<Change, "old" | "new">[] {
  if (change.old && change.new) return isModified(change) ? [change] : [];
  const neighbours = oneSided.get(folderOf(change.path)) ?? [];
  if (neighbours.length > 2 * MOST_RENAMED_TESTS) return [];
  return neighbours
    .filter(({ path }) => rulesFor(path) === rulesFor(change.path))
    .map((other) => ({ old: change.old ?? other.old, new: change.new ?? other.new }))
    .filter((both) => isFile(both.old) && isFile(both.new));
}

/** Source stays on its own side, except for the tests and test settings inside it. */
async function crossSource(context: CrossContext, change: Change): Promise<Crossed[]> {
  const { reader, resolved, examples, moves } = context;
  const { path } = change;
  const swapSettings = settingsSwapFor(path);
  const mayMix =
    (swapSettings || rulesFor(path)?.inlineTests) && isModified(change) && context.testPaths(path) !== false;
  if (!mayMix && !examples.has(path)) return [];
  const texts = await textsOf(reader, change);
  const swap = async (source: string, tests: string): Promise<string> =>
    swapSettings?.(source, tests, { scripts: resolved.scripts, runnerKeys: RUNNER_SETTINGS_KEYS }) ??
    swapInlineTests(reader, path, source, tests);
  const swapBoth = async (tests: Versions): Promise<Versions> => ({
    old: await swap(texts.old, tests.new),
    new: await swap(texts.new, tests.old),
  });
  const differs = (swapped: Versions): boolean => swapped.old !== texts.old || swapped.new !== texts.new;

  let swapped = mayMix ? await swapBoth(texts) : texts;
  const followed = differs(swapped) ? await followMovedImports(path, texts, moves) : texts;
  if (followed !== texts) swapped = await swapBoth(followed);
  swapped = { ...swapped, new: swapped.new + (examples.get(path) ?? "") };
  if (!differs(swapped)) return [];
  const [oldNew, newOld] = await settleAll([
    change.old && entryFor(context, change, texts, swapped.old),
    entryFor(context, change, texts, swapped.new),
  ]);
  return [{ change, oldNew, newOld }];
}

/** Keeps a side's own entry where it can, so that equal cells keep equal trees. */
async function entryFor(
  { objectStore }: CrossContext,
  change: Change,
  texts: Versions,
  text: string,
): Promise<Entry | undefined> {
  const own = (text === texts.old && change.old) || (text === texts.new && change.new);
  const mode = (change.new ?? change.old)?.mode;
  return own || (mode === undefined ? undefined : { mode, id: await writeBlob(objectStore, text) });
}

function byFolder(changes: readonly Change[]): Map<string, Change[]> {
  const folders = new Map<string, Change[]>();
  for (const change of changes) {
    const folder = folderOf(change.path);
    if (!folders.get(folder)?.push(change)) folders.set(folder, [change]);
  }
  return folders;
}
