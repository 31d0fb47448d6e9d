import pLimit from "p-limit";
import type { CellTrees } from "../core/cells.ts";
import { settleAll } from "../core/settle-all.ts";
import type { ObjectStore } from "../git/object-store.ts";
import { filesOf, type ObjectReader } from "../git/reader.ts";
import { type Change, type Edit, type Entry, editTree, isFile, writeBlob } from "../git/trees.ts";
import { onlyLints } from "../runners/linters.ts";
import type { ResolvedCommand } from "../runners/resolve-command.ts";
import { isRustTestModule } from "../runners/units.ts";
import { graftFor } from "./inline-tests/index.ts";
import { movedImports, rewriteImports } from "./inline-tests/moved-imports.ts";
import { namesAnExaminer, type TestPaths } from "./test-paths.ts";

/** Git answers look-ups far faster in a stream than one by one. */
const FILES_AT_ONCE = 64;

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

/** What one changed file holds in the two crossed cells. */
interface Crossed {
  change: Change;
  oldNew: Entry | undefined;
  newOld: Entry | undefined;
}

/** Builds the two trees that pair each side's source with the other side's tests. */
export async function cross(request: CrossRequest): Promise<Crossing> {
  const { objectStore, baseline, candidate, resolved } = request;
  const changes = onlyLints(resolved) ? [] : request.changes;
  const testModules = new Set<string>();
  for (const { path, old } of changes) {
    if (await isRustTestModule(path, filesOf(request.reader, old ? baseline : candidate))) testModules.add(path);
  }
  const isTest = ({ path, old }: Change): boolean =>
    request.testPaths(path) ??
    (testModules.has(path) || (resolved.programFiles.has(path) && (old === undefined || namesAnExaminer(path))));
  const removedSource = changes.filter((change) => !change.new && !isTest(change)).map(({ path }) => path);
  // A command that names a new test cannot run without it, so there the added tests stand on both sides.
  const needsAdded = changes.some((change) => !change.old && isTest(change) && resolved.programFiles.has(change.path));

  const crossOne = async (change: Change): Promise<Crossed[]> => {
    const file = isTest(change) ? await crossTest(request, change, removedSource) : await crossMixed(request, change);
    return file ? [needsAdded && !change.old ? { ...file, newOld: change.new } : file] : [];
  };
  const limit = pLimit(FILES_AT_ONCE);
  const crossed = (await settleAll(changes.map((change) => limit(crossOne, change)))).flat();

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
async function crossTest(request: CrossRequest, change: Change, removedSource: string[]): Promise<Crossed | undefined> {
  const texts = removedSource.length === 0 ? undefined : await bothTexts(request.reader, change);
  const moves = texts ? movedImports(texts.old, texts.new, removedSource) : [];
  if (!texts || moves.length === 0) return { change, oldNew: change.new, newOld: change.old };
  const backward = new Map(moves.map(([from, to]) => [to, from]));
  return store(
    request.objectStore,
    change,
    texts,
    rewriteImports(texts.new, backward),
    rewriteImports(texts.old, new Map(moves)),
  );
}

async function crossMixed(request: CrossRequest, change: Change): Promise<Crossed | undefined> {
  const graft = request.testPaths(change.path) === false ? undefined : graftFor(change.path);
  const texts = graft && (await bothTexts(request.reader, change));
  if (!graft || !texts) return undefined;
  const { resolved, objectStore } = request;
  return store(
    objectStore,
    change,
    texts,
    graft(texts.old, texts.new, resolved),
    graft(texts.new, texts.old, resolved),
  );
}

interface Texts {
  old: string;
  new: string;
}

async function bothTexts(reader: ObjectReader, change: Change): Promise<Texts | undefined> {
  if (!isFile(change.old) || !isFile(change.new)) return undefined;
  const [old, current] = await settleAll([reader.text(change.old.id), reader.text(change.new.id)]);
  return old === undefined || current === undefined ? undefined : { old, new: current };
}

async function store(
  objectStore: ObjectStore,
  change: Change,
  texts: Texts,
  oldNew: string,
  newOld: string,
): Promise<Crossed | undefined> {
  if (oldNew === texts.old && newOld === texts.new) return undefined;
  const entryFor = async (text: string): Promise<Entry | undefined> => {
    if (text === texts.old) return change.old;
    if (text === texts.new) return change.new;
    return change.new && { mode: change.new.mode, id: await writeBlob(objectStore, text) };
  };
  return { change, oldNew: await entryFor(oldNew), newOld: await entryFor(newOld) };
}
