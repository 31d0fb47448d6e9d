import { type Observation, WHOLE_COMMAND } from "../../core/evidence.ts";
import { moduleNameOf } from "../../core/paths.ts";
import { escapeRegExp } from "../../core/words.ts";
import type { ObjectReader } from "../../git/reader.ts";
import { type Change, isFile } from "../../git/trees.ts";
import type { RealityRun } from "../../reality/reality.ts";
import { mishapOf, missingNames } from "../../runners/signs.ts";
import type { Case } from "./case.ts";

const MOST_FILES_SEARCHED = 200;

/** Reads what a run showed. A run in which a known runner found no test is never a pass. */
export async function observe(run: RealityRun, log: string, trial: Case, reader: ObjectReader): Promise<Observation> {
  const mishap = run.setupFailed ? "setup-failed" : mishapOf(trial.anatomy, run.exitCode, log);
  const passed = run.exitCode === 0 && mishap === undefined;
  const source = trial.diff.files.filter(
    ({ path }) => !trial.question.testFiles.includes(path) || path.endsWith(".rs"),
  );
  return {
    tests: new Map([[WHOLE_COMMAND, passed ? "pass" : "fail"]]),
    durationMs: run.durationMs,
    timedOut: run.timedOut,
    mishap,
    missingImport: !passed && (await addsAny(missingNames(log), source, reader)),
  };
}

/** Whether the patch brings in a module or a symbol of one of these names. */
async function addsAny(names: string[], changes: readonly Change[], reader: ObjectReader): Promise<boolean> {
  if (names.length === 0) return false;
  const words = names.map((name) => new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`));
  for (const change of changes.slice(0, MOST_FILES_SEARCHED)) {
    if (!isFile(change.new)) continue;
    if (change.old === undefined && names.includes(moduleNameOf(change.path))) return true;
    const [before = "", after = ""] = await Promise.all([
      change.old && reader.text(change.old.id),
      reader.text(change.new.id),
    ]);
    if (words.some((word) => word.test(after) && !word.test(before))) return true;
  }
  return false;
}
