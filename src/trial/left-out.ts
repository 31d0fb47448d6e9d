import { CELLS } from "../core/cells.ts";
import { nameOf, upwardFrom } from "../core/paths.ts";
import type { Notice } from "../core/result.ts";
import { listSome, mentionsPath } from "../core/words.ts";
import { tryGit } from "../git/run.ts";
import { MOST_COPIED } from "../reality/ignored/ignored-files.ts";
import type { Survey } from "../reality/ignored/survey.ts";
import { slotOptions } from "../reality/slot-tree.ts";
import { listTests } from "../verdict/test-lists.ts";
import { summaryOf } from "../verdict/test-states.ts";
import { type TrialState, wholeRunsOf } from "../verdict/trial-state.ts";
import type { PreparedTrial } from "./context.ts";
import type { CellFailure } from "./run-cell.ts";

type Failures = ReadonlyMap<string, CellFailure>;

const NOT_CODE = [":!*ignore", ":!*.md", ":!*.rst", ":!*lock*"];
const MOST_SEARCHED = 50;

/** The ignored paths that the runs lacked. A `needed-left-out` notice says that the verdict may be their doing. */
export async function leftOutNotices(trial: PreparedTrial, state: TrialState, failures: Failures): Promise<Notice[]> {
  const { realityPair, untrackedFiles } = trial.context;
  const { ignored, carried } = untrackedFiles;
  const withCarried = new Set(carried.flatMap(upwardFrom));
  const { tooLarge: all } = ignored.shareFor(realityPair.isolation === "mounted");
  const tooLarge = all.filter(({ path }) => !withCarried.has(path));
  const withheld = ignored.withheld.filter((path) => !withCarried.has(path));
  if (tooLarge.length + withheld.length === 0) return [];
  const runs = CELLS.flatMap((cell) => wholeRunsOf(state, cell));
  const skipping = new Set(
    runs.flatMap(({ tests }) => [...tests].flatMap(([test, result]) => (result === "skip" ? test.unit : []))),
  );
  const notices: Notice[] = [];
  if (tooLarge.length > 0) {
    // A command with no results by test could skip its work unseen.
    const maySkip = skipping.size > 0 || runs.every((run) => summaryOf(run).executed === 0);
    const paths = tooLarge.map(({ path }) => path);
    const isNeeded =
      listTests(state).stillFailing.length > 0 || (maySkip && (await named(trial, paths, [])).length > 0);
    notices.push({
      code: breaksForWantOf(paths, state, failures)
        ? "newly-needed-left-out"
        : isNeeded
          ? "needed-left-out"
          : "left-out",
      message: `Left out, since a reality copies at most ${megabytes(MOST_COPIED.bytes)} and ${files(MOST_COPIED.entries)} of ignored files: ${listSome(tooLarge.map(describe), 5)}. Name what the tests need in the \`carry\` setting.`,
    });
  }
  skipping.delete("");
  const missed = skipping.size > 0 ? await named(trial, withheld, [...skipping]) : [];
  if (missed.length > 0)
    notices.push({
      code: "needed-left-out",
      message: `Tests that were skipped may need ${listSome(missed, 5)}. Of the ignored files, the sandbox gets only code, build output and what the \`carry\` setting names.`,
    });
  return notices;
}

/** Whether each test that the patch seems to break names one of some paths in its error. */
function breaksForWantOf(paths: readonly string[], state: TrialState, failures: Failures): boolean {
  const failure = failures.get(state.cells["new/new"]);
  const errors = listTests(state).broken.map((test) => failure?.messages.get(test) ?? failure?.log ?? "");
  return errors.length > 0 && errors.every((error) => paths.some((path) => mentionsPath(error, path)));
}

/** The paths whose names the command, or the candidate's files, mention. With no `units`, any file counts. */
async function named({ spec, context }: PreparedTrial, paths: readonly string[], units: string[]): Promise<string[]> {
  const sought = paths.slice(0, MOST_SEARCHED);
  if (sought.length === 0) return [];
  const where =
    units.length > 0 ? [...units.slice(0, MOST_SEARCHED).map((unit) => `:(literal)${unit}`), "*conftest.py"] : NOT_CODE;
  // In a test file, only the part of a path in quotes counts, since `data` is a common word.
  const spellings = (name: string): string[] =>
    units.length > 0
      ? ['"', "'", "`", "/"].flatMap((before) => ['"', "'", "`", "/"].map((after) => before + name + after))
      : [name];
  const patterns = sought.flatMap((path) => spellings(nameOf(path)).flatMap((text) => ["-e", text]));
  const options = slotOptions(context.checkout.objectStore, context.realityPair.realities.new.slot);
  const { stdout } = await tryGit(["grep", "-hoIF", ...patterns, "--", ...where], options);
  const found = [stdout.toString(), ...(units.length > 0 ? [] : spec.resolved.lines)].join("\n");
  return sought.filter((path) => spellings(nameOf(path)).some((text) => found.includes(text)));
}

function describe({ path, bytes, entries, isComplete, isFolder }: Survey): string {
  const size = isFolder ? `${megabytes(bytes)} in ${files(entries - 1)}` : megabytes(bytes);
  return `${path} (${isComplete ? "" : "at least "}${size})`;
}

function megabytes(bytes: number): string {
  return `${Math.round(bytes / 2 ** 20).toLocaleString("en")} MB`;
}

function files(count: number): string {
  return `${count.toLocaleString("en")} file${count === 1 ? "" : "s"}`;
}
