import { type Dir, lstatSync, opendirSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../../core/files.ts";
import { isProse, isWithin, nameOf, upwardFrom } from "../../core/paths.ts";
import type { Build, BuildFacts } from "../../ecosystems/builds.ts";
import { ECOSYSTEMS } from "../../ecosystems/index.ts";
import { otherBuilds } from "../../ecosystems/other-builds.ts";
import { filesOf } from "../../git/reader.ts";
import { diffTrees } from "../../git/trees.ts";
import type { PreparedTrial } from "../context.ts";

/** An ignored folder may hold millions. */
export const MOST_FILES = 5000;
const COMPILED_TEST = /[._-](?:test|spec)\.[cm]?js$|(?:^|\/)(?:tests?|__tests__)\/.*\.[cm]?js$/;
/** There may be one for each source file, and no test loads them. */
const INTERMEDIATE = /\.(?:o|d|obj|lo|gcno|gcda)$/;
/** The settings of editors, of CI and of Dojo. */
const NOT_BUILT = /(?:^|\/)\.(?:github|gitlab[^/]*|circleci|vscode|changeset|husky|hardknock)(?:\/|$)/;

export interface BuildPlan {
  builds: Build[];
  facts: BuildFacts;
}

/** The project's builds, with what the patch means for each. Nothing is run to find out. */
export async function planBuilds(trial: PreparedTrial): Promise<BuildPlan> {
  const facts = await factsOf(trial);
  const builds: Build[] = [];
  for (const { findBuilds } of ECOSYSTEMS) builds.push(...((await findBuilds?.(facts)) ?? []));
  builds.unshift(...(await otherBuilds(facts, builds)));
  for (const { folder, outputs, sources } of builds) {
    const tests = facts.tests.filter((path) => isWithin(path, folder));
    const files = tests.length === 0 ? [] : outputs.flatMap(facts.filesIn);
    if (files.some((file) => isCompiledTest(file.slice(folder.length)))) sources.push(...tests);
  }
  return { builds, facts };
}

export function isCompiledTest(path: string): boolean {
  return COMPILED_TEST.test(path);
}

async function factsOf({ spec, context }: PreparedTrial): Promise<BuildFacts> {
  const { reader, repository, snapshot, objectStore } = context.checkout;
  const { baseline, candidate, testFiles, folder } = spec.inputs;
  // The checkout's output comes from the checkout's source, which may be neither arm's.
  const isAnArm = [baseline.tree, candidate.tree].includes(snapshot.tree);
  const others = isAnArm ? [] : (await diffTrees(objectStore, snapshot.tree, candidate.tree)).files;
  const changed = [...new Set([...spec.diff.files, ...others].map(({ path }) => path))].filter(
    (path) => !NOT_BUILT.test(path) && (!isProse(path) || /(?:^|\/)(?:src|content)\//.test(path)),
  );
  const isTest = (path: string): boolean =>
    testFiles.includes(path) && nameOf(path) !== "package.json" && !holdsSource.has(path);
  const crossed = filesOf(reader, spec.inputs.cells["old/new"]);
  const trees = { old: filesOf(reader, baseline.tree), new: filesOf(reader, candidate.tree) };
  // A file with tests among its source is not the candidate's in the crossed cell.
  const holdsSource = new Set<string>();
  for (const path of testFiles) if ((await crossed.id(path)) !== (await trees.new.id(path))) holdsSource.add(path);
  const { ignored, carried } = context.untrackedFiles;
  const provided = new Set([...ignored.paths, ...carried].filter((path) => !INTERMEDIATE.test(path)));
  const listed = new Map<string, string[]>();
  return {
    root: repository.root,
    folder,
    calls: spec.resolved.calls,
    trees,
    sources: changed.filter((path) => !isTest(path)),
    tests: changed.filter(isTest),
    ignored: [...provided].filter((path) => !upwardFrom(path).some((each) => each !== path && provided.has(each))),
    buildCaches: ignored.buildCaches,
    filesIn(path) {
      if (!listed.has(path)) listed.set(path, listFiles(repository.root, path));
      return listed.get(path) ?? [];
    },
  };
}

/** Nearest first. It stops just past the most, even within one huge folder. */
export function listFiles(root: string, top: string): string[] {
  const stats = ifPresent(() => lstatSync(join(root, top)));
  if (!stats?.isDirectory()) return stats?.isFile() ? [top] : [];
  const [files, folders] = [[] as string[], [top]];
  for (const folder of folders) {
    if (files.length > MOST_FILES) break;
    const listing = openFolder(join(root, folder));
    for (let entry = listing?.readSync(); entry && files.length <= MOST_FILES; entry = listing?.readSync()) {
      if (entry.isFile()) files.push(`${folder}/${entry.name}`);
      else if (entry.isDirectory() && folders.length < MOST_FILES) folders.push(`${folder}/${entry.name}`);
    }
    listing?.closeSync();
  }
  return files;
}

/** A folder that cannot be read, such as a database server's, holds nothing that tests could load. */
function openFolder(path: string): Dir | undefined {
  try {
    return opendirSync(path);
  } catch {
    return undefined;
  }
}
