import { isFailing } from "../core/evidence.ts";
import { moduleNameOf } from "../core/paths.ts";
import { isStep, type TestId, WHOLE_COMMAND } from "../core/test-id.ts";
import { escapeRegExp } from "../core/words.ts";
import { testPaths } from "../crossing/test-paths.ts";
import { rulesFor } from "../ecosystems/test-files.ts";
import type { ObjectReader } from "../git/reader.ts";
import { type Change, isFile } from "../git/trees.ts";
import { missingNames } from "../runners/output-patterns.ts";
import type { RunOutcome } from "./run-request.ts";
import type { TrialSpec } from "./spec.ts";

const MOST_FILES_SEARCHED = 200;

/** The failing tests that only lacked a module or a symbol which the patch adds. */
export async function missingImports(
  { observation: { tests }, messages }: RunOutcome,
  log: string,
  spec: TrialSpec,
  reader: ObjectReader,
): Promise<Set<TestId>> {
  // A file that was crossed may be source with tests inside it.
  const isTest = testPaths(spec.settings.tests);
  const source = spec.diff.files.filter(
    ({ path }) => !spec.inputs.testFiles.includes(path) || (rulesFor(path)?.inlineTests && !isTest(path)),
  );
  const failing = [...tests]
    .filter(([{ kind }, state]) => isFailing(state) && kind !== "held-out")
    .map(([test]) => test);
  const inLog = missingNames(log);
  const added = new Map<string, boolean>();
  const found = new Set<TestId>();
  for (const test of failing.every(isStep) ? [WHOLE_COMMAND, ...failing] : failing) {
    const message = messages.get(test);
    for (const name of message === undefined ? inLog : missingNames(message)) {
      if (!added.has(name)) added.set(name, await adds(name, source, reader));
      if (added.get(name)) found.add(test);
    }
  }
  return found;
}

async function adds(name: string, changes: readonly Change[], reader: ObjectReader): Promise<boolean> {
  const word = new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`);
  for (const change of changes.slice(0, MOST_FILES_SEARCHED)) {
    if (!isFile(change.new)) continue;
    if (change.old === undefined && moduleNameOf(change.path) === name) return true;
    const [before = "", after = ""] = await Promise.all([
      change.old && reader.text(change.old.id),
      reader.text(change.new.id),
    ]);
    if (word.test(after) && !word.test(before)) return true;
  }
  return false;
}
