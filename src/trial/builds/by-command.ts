import { isWithin } from "../../core/paths.ts";
import type { Build } from "../../ecosystems/builds.ts";
import type { ListedFiles } from "../../git/reader.ts";
import { isLinter, isTestRunner, PACKAGE_MANAGERS } from "../../runners/resolve/programs.ts";
import type { PlacedCall } from "../../runners/resolve/resolved-command.ts";
import { type ResolvedCommand, resolveCommand } from "../../runners/resolve-command.ts";
import { type Call, callsIn } from "../../shell/calls.ts";

/** Each brings its whole project's output up to date. */
const BUILD_TOOL =
  /^(?:g?make|ninja|bazel|mvnw?|gradlew?|dotnet|tox|nox|maturin)\b|^(?:cmake .*--build|meson (?:compile|test)|go build|cargo (?:build|test|nextest|run))\b|\bbuild_ext\b|\bpip[\d.]* install .*\.(?:\[|$| )/;
const COMPILER =
  /^(?:tsc(?!.*--noEmit)|tsup|tsdown|rollup|esbuild|webpack|babel|swc|unbuild|vite build|cc|gcc|g\+\+|clang|javac)\b/;

const textOf = ({ name, args }: Call): string => [name, ...args].join(" ");

/** Whether the command or `setup` can be seen to make a build's output. */
export async function isBuiltAnyway(build: Build, calls: readonly PlacedCall[], files: ListedFiles): Promise<boolean> {
  const { folder, command, name } = build;
  const around = calls.filter((call) => isWithin(folder, call.folder) || isWithin(call.folder, folder));
  // A Makefile beside a package may only start its tests.
  if (
    name === undefined &&
    !build.isAlwaysNeeded &&
    !build.isGuess &&
    around.some((call) => BUILD_TOOL.test(textOf(call)))
  )
    return true;
  if (command.new === undefined) return around.some((call) => COMPILER.test(textOf(call)));
  const own = (await resolveCommand(command.new, folder, files)).calls;
  const programs = own.filter((call) => !PACKAGE_MANAGERS.has(call.name) && call.name !== "cd");
  const isMade = (call: PlacedCall): boolean =>
    calls.some((each) => each.folder === call.folder && textOf(each) === textOf(call));
  return programs.length > 0 && programs.every(isMade);
}

/** As in `mocha && tsc`, where the tests meet the output of an earlier build. */
export function buildsOnlyAfterTests({ lines }: ResolvedCommand): boolean {
  const isScript = (call: Call, name: RegExp): boolean => PACKAGE_MANAGERS.has(call.name) && name.test(textOf(call));
  return lines.map(callsIn).some((calls) => {
    const tests = calls.findIndex((call) => isTestRunner(call) || isScript(call, /\b(?:test|unit)\b/));
    const build = calls.findIndex((call) => COMPILER.test(textOf(call)) || isScript(call, /\bbuild\b/));
    return tests >= 0 && build > tests;
  });
}

/** Jest reads every file below its root to index them, and so may a linter. */
export function readsEveryFile({ calls }: ResolvedCommand): boolean {
  return calls.some((call) => /^(?:jest|react-scripts)$/.test(call.name) || (isLinter(call) && call.name !== "tsc"));
}
