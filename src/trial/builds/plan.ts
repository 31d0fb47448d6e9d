import { lstatSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, listFolder } from "../../core/files.ts";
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
  const provided = new Set([...context.untrackedFiles.ignored.paths, ...context.untrackedFiles.carried]);
  const listed = new Map<string, string[]>();
  return {
    root: repository.root,
    folder,
    calls: spec.resolved.calls,
    trees,
    sources: changed.filter((path) => !isTest(path)),
    tests: changed.filter(isTest),
    ignored: [...provided].filter((path) => !upwardFrom(path).some((each) => each !== path && provided.has(each))),
    buildCaches: context.untrackedFiles.ignored.buildCaches,
    filesIn(path) {
      if (!listed.has(path)) listed.set(path, listFiles(repository.root, path));
      return listed.get(path) ?? [];
    },
  };
}

/** Nearest first, and one more than the most where there are that many. */
export function listFiles(root: string, top: string): string[] {
  const [files, queue] = [[] as string[], [top]];
  for (const path of queue) {
    if (files.length > MOST_FILES) break;
    const stats = ifPresent(() => lstatSync(join(root, path)));
    if (stats?.isFile()) files.push(path);
    else if (stats?.isDirectory() && queue.length < 2 * MOST_FILES)
      for (const name of listFolder(join(root, path))) queue.push(`${path}/${name}`);
  }
  return files;
}
