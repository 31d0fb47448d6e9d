import { inFolder, nameOf } from "../core/paths.ts";
import type { StepKind } from "../core/steps.ts";
import { hasClearTestName, inTestFolder, speaksOf } from "../ecosystems/test-names.ts";
import type { ListedFiles } from "../git/reader.ts";
import { runnersOf } from "../runners/index.ts";
import { hasLaterSteps } from "../runners/output-patterns.ts";
import { CommandFollower } from "../runners/resolve/command-follower.ts";
import { isLinter, isTestRunner, PACKAGE_MANAGERS } from "../runners/resolve/programs.ts";
import type { PlacedCall } from "../runners/resolve/resolved-command.ts";
import { textOfCall } from "../runners/runner.ts";
import type { Traits } from "./step.ts";

const HOUSEKEEPING =
  /^(?:echo|printf|true|:|test|\[|mkdir|mkdirp|touch|cp|mv|ln|rm|rimraf|del|shx|chmod|cat|grep|ls|pwd|git)$/;
const TYPE_CHECKER = /^(?:python[\d.]* -m )?(?:tsd|tstyche|attw|flow|svelte-check|mypy|pyright|(?:cargo|deno) check)\b/;
const TYPESCRIPT = /^(?:tsc|tsgo|vue-tsc)$/;
const COVERAGE_CHECK = /^(?:python[\d.]* -m )?(?:coverage report|(?:nyc |c8 )?check-coverage)\b/;
const BUILDER =
  /^(?:babel|esbuild|rollup|swc|tsup|tsdown|unbuild|webpack|protoc|cc|gcc|g\+\+|clang|javac|rustc|cmake|ninja|(?:vite|next|go|cargo|node-gyp) (?:re)?build|(?:go|prisma) generate)(?: |$)/;
const RUNS_TESTS =
  /(?:^(?:ctest|karma|jasmine|uvu|borp|phpunit|tox|nox|(?!test|echo|sh|bash|cd|mkdir|rm)\S+ (?:run )?test)|\.py test| -m (?:pytest|unittest)| -- (?:jest|vitest|mocha))(?: |$)/;
const NAMES: [StepKind, RegExp][] = [
  ["lint", /\b(?:pre|post)?(?:\w*lint(?:er|ing)?|prettier|fmt|vet|check format|format check)\b|^format$/],
  ["coverage", /\b(?:check|verify) cov(?:erage)?\b|\bcov(?:erage)? (?:check|gate|threshold)/],
  ["build", /\b(?:pre|post)?(?:build|built|compile|bundle|gen|generate|codegen)\b/],
  ["types", /\b(?:types|type ?check\w*|typescript|typings|tsc|tsd|mypy)\b/],
];
const KEEPS_RUNNING = /\b(?:docker|podman|compose|kubectl|nohup|setsid|pm2|forever|daemon)\b/;
/** One draw that is kept for a tree would make luck look steady. */
const VARIES = /\b(?:dojo seed|u?random\w*|fuzz\w*|shuf\w*)\b/;
const WRITES_OUTSIDE = /(?<!>)>\s*["']?(?:\/(?!dev\/)|~|\$)/;
const TOUCHES_SERVICE =
  /\b(?:db|database|migrat\w*|seeds?|reset|alembic|psql|pg|mysql|redis|mongo\w*|serve|server|start|stop|up|down|p?kill|wait|sleep|curl)\b/;

/** Where a piece of shell stands. */
export interface Place {
  folder: string;
  /** The package script or Make target that holds it. */
  owner?: string;
  /** Nothing follows it there. */
  isLast?: boolean;
}

/** A known program decides the kind. Otherwise the names of its file and of its script do. */
export async function classify(text: string, place: Place, files: ListedFiles): Promise<Traits> {
  const follower = new CommandFollower(files);
  const leadsToCheck = await follower.follow(text, { folder: place.folder, isIndirect: false });
  const { calls, programFiles, scripts } = follower.resolved;
  const test: Traits = {
    kind: "test",
    isRunner: calls.some((call) => isTestRunner(call) || RUNS_TESTS.test(textOfCall(call))),
    hasProbe: runnersOf(calls).some(({ probe }) => probe !== undefined),
    hidesSteps: hasLaterSteps(follower.resolved),
  };
  if (calls.some(isTestRunner)) return test;

  const work = calls.filter(({ name }) => !HOUSEKEEPING.test(name) && !PACKAGE_MANAGERS.has(name));
  const words = wordsOf(`${place.owner ?? ""} ${[...calls.map(textOfCall), ...scripts].join(" ")}`);
  const reachesOut = calls.some(({ args }) => args.some((arg) => /(?:^|=)(?:\/|~|\$|\.\.\/)/.test(arg)));
  const plain = { reachesOut, isStateful: KEEPS_RUNNING.test(words) || VARIES.test(words) };
  const known = await Promise.all(work.map((call) => kindOfProgram(call, files)));
  if (known.length > 0 && !known.includes(undefined)) {
    const kind = (["build", "types", "coverage"] as const).find((each) => known.includes(each)) ?? "lint";
    // TypeScript exits with 2 when it has found errors and has written every file.
    return { ...plain, kind, completeAt: calls.every(({ name }) => TYPESCRIPT.test(name)) ? 2 : undefined };
  }

  const paths = [...programFiles];
  if (paths.some((path) => inTestFolder(path) || hasClearTestName(path))) return test;
  const isTestScript = speaksOf(/^(?!pre|post).*(?:test|spec)/i, place.owner ?? "");
  // A name such as lint-and-test says nothing of any one step.
  const names = [...paths.map(nameOf), ...scripts, place.owner ?? ""].filter((name) => !/\band\b/.test(wordsOf(name)));
  const [named] = names.flatMap((name) => NAMES.find(([, pattern]) => pattern.test(wordsOf(name)))?.[0] ?? []);
  const isMinor = calls.every(({ name }) => HOUSEKEEPING.test(name));
  // A script named test:build may as well test the build.
  if (named && !(named === "build" && isTestScript && place.isLast))
    return { ...plain, kind: named, isGuess: true, isMinor };
  if (leadsToCheck || work.some((call) => RUNS_TESTS.test(textOfCall(call)))) return test;
  const isStateful =
    plain.isStateful || (isMinor ? reachesOut || WRITES_OUTSIDE.test(text) : TOUCHES_SERVICE.test(words));
  return isTestScript && place.isLast && !isMinor && !isStateful
    ? test
    : { kind: "other", isMinor, isStateful, reachesOut };
}

async function kindOfProgram(call: PlacedCall, files: ListedFiles): Promise<StepKind | undefined> {
  const text = textOfCall(call);
  if (TYPESCRIPT.test(call.name)) return (await emits(call, files)) ? "build" : "types";
  if (TYPE_CHECKER.test(text)) return "types";
  if (COVERAGE_CHECK.test(text)) return "coverage";
  if (BUILDER.test(text)) return "build";
  return isLinter(call) ? "lint" : undefined;
}

async function emits({ args, folder }: PlacedCall, files: ListedFiles): Promise<boolean> {
  const flag = args.findIndex((arg) => /^--noEmit$/i.test(arg));
  if (flag >= 0) return args[flag + 1] === "false";
  if (args.some((arg) => /^(?:-b|--build)$/.test(arg))) return true;
  const project = args.find((_, at) => /^(?:-p|--project)$/.test(args[at - 1] ?? ""))?.replace(/^\.\/?/, "") ?? "";
  const path = project.endsWith(".json") ? project : inFolder(project, "tsconfig.json");
  return !/^[^/\n]*"noEmit"\s*:\s*true/m.test((await files.text(inFolder(folder, path))) ?? "");
}

function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^a-z\d]+/gi, " ")
    .toLowerCase()
    .trim();
}
