import { posix } from "node:path";
import { folderOf, isWithin, nameOf } from "../../core/paths.ts";
import { escapeRegExp } from "../../core/words.ts";
import { type Build, OUTPUT_FOLDER } from "../../ecosystems/builds.ts";
import { hasClearTestName, inTestFolder } from "../../ecosystems/test-names.ts";
import { tryGit } from "../../git/run.ts";
import { isTestRunner } from "../../runners/resolve/programs.ts";
import type { PreparedTrial } from "../context.ts";

const CODE = ["js", "[cm]js", "ts", "[cm]ts", "[jt]sx", "vue", "svelte", "py", "rb", "go", "rs", "sh", "bats"];
/** Their settings name the output, and no test loads them. */
const OTHER_TOOLS = ["rollup", "webpack", "tsup", "tsdown", "eslint", "build", "gulpfile", ".eslintrc"];
const IMPORTED = /\.(?:[cm]?[jt]sx?|py|rb|go|so|pyd|node)$/;
const NO_USE = /ignore|exclude|^\s*(?:\/\/|\*|#)/i;
const IMPORT = `(from|require|import|resolve)[ (]*["']`;

/** The cautious answer, for when access times cannot tell: could any code reach the output? */
export async function mayBeLoaded(build: Build, trial: PreparedTrial): Promise<boolean> {
  const { outputs, name, folder, promised = [] } = build;
  // Output that lies among its source is imported by the same paths.
  if (outputs.some((path) => IMPORTED.test(path))) return true;
  if (name !== undefined && !outputs.every((path) => OUTPUT_FOLDER.test(nameOf(path)))) return true;
  const { calls } = trial.spec.resolved;
  if (
    calls.some(
      (call) => (build.namesCheckout && call.name === "ctest") || outputs.some((path) => isWithin(call.folder, path)),
    )
  )
    return true;
  if (isNamedByCommand(outputs, trial, name === undefined)) return true;

  const byName = name ? [`${IMPORT}${escapeRegExp(name)}["'/]`] : [];
  const direct = await search(trial, [...patternsFor(build, outputs), ...byName]);
  if (direct === undefined || direct.length > 0) return true;
  if (promised.length === 0) return false;
  // An import of the package's own folder leads to its entry point.
  const ofFolders = await search(trial, [`${IMPORT}[./]*(\\.|/${escapeRegExp(nameOf(folder))})/?["']`]);
  const leadsThere = ({ file, line }: Found): boolean =>
    [...line.matchAll(/["'](\.[^"']*)["']/g)].some(
      ([, path = ""]) => posix.resolve("/", folderOf(file), path) === `/${folder}`,
    );
  return ofFolders?.some(leadsThere) ?? true;
}

/** Whether the command or a failing test names a place that the package's manifest promises. With no unit known, any test counts. */
export async function isNamedByTests(
  build: Build,
  trial: PreparedTrial,
  failedUnits: readonly string[],
): Promise<boolean> {
  const { promised = [] } = build;
  if (promised.length === 0) return false;
  if (isNamedByCommand(promised, trial, false)) return true;
  const units = failedUnits.filter(Boolean);
  const isSuspect = ({ file }: Found): boolean =>
    units.length === 0
      ? /test|spec/.test(file)
      : units.includes(file) || (inTestFolder(file) && !hasClearTestName(file));
  return (await search(trial, patternsFor(build, promised)))?.some(isSuspect) ?? false;
}

function isNamedByCommand(places: readonly string[], { spec }: PreparedTrial, byAnyProgram: boolean): boolean {
  const mention = new RegExp(`(?:^|[/=])${anyNameOf(places)}(?:/|$)`);
  return spec.resolved.calls
    .filter((call) => byAnyProgram || isTestRunner(call) || call.name === "node")
    .some(({ program, args }) => [program, ...args].some((word) => mention.test(word)));
}

/** A path that starts at one of some places, or reaches it from the package's folder. That of another package does not. */
function patternsFor({ folder, name }: Build, places: readonly string[]): string[] {
  const names = anyNameOf(places);
  const parent = `([.>})"'\`]${folder === "" ? "" : `|${escapeRegExp(nameOf(folder))}`})`;
  // In other languages a bare word such as "target" or "build" is too common.
  return [`${parent}/${names}([^[:alnum:]_.-]|$)`, name === undefined ? `["' =]${names}/` : `["'\`]${names}["'\`/]`];
}

function anyNameOf(places: readonly string[]): string {
  return `(${places.map((path) => escapeRegExp(nameOf(path))).join("|")})`;
}

interface Found {
  file: string;
  line: string;
}

/** The lines of either arm's code that match any pattern. Undefined if the search fails. */
async function search({ spec, context }: PreparedTrial, patterns: readonly string[]): Promise<Found[] | undefined> {
  const trees = [spec.inputs.baseline.tree, spec.inputs.candidate.tree];
  const paths = [...CODE.map((ending) => `*.${ending}`), ...OTHER_TOOLS.map((name) => `:(exclude,glob)**/${name}.*`)];
  const { exitCode, stdout } = await tryGit(
    [
      "grep",
      "-zIE",
      "--no-line-number",
      "--no-column",
      "--no-color",
      "--full-name",
      ...patterns.flatMap((pattern) => ["-e", pattern]),
      ...trees,
      "--",
      ...paths,
    ],
    context.checkout.objectStore.options(),
  );
  if (exitCode !== 0 && exitCode !== 1) return undefined;
  return [...stdout.toString().matchAll(/^\w+:([^\0]*)\0(.*)/gm)]
    .map(([, file = "", line = ""]) => ({ file, line }))
    .filter(({ line }) => !NO_USE.test(line));
}
