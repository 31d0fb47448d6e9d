import picomatch from "picomatch";
import { nameOf } from "../core/paths.ts";

// Where a name is doubtful it counts as a test. A source file taken for a test costs a `review`; a test taken for
// source lets a bent test pass as a fix.
const TEST_FOLDER =
  /(?:^|\/)(?:__\w+__|_?(?:\w+[-_])?tests?|specs?|e2e|cypress|testing|test[-_]?(?:data|suite|utils?|helpers?|support|fixtures|cases)|fixtures|snapshots|goldens?|mocks|[\w.]+\.Tests?)\//i;
const CODE = "(?:[cm]?[jt]sx?|py|go|rs|rb|sh|bash|pl|php|lua|exs?|dart|c|cc|cpp|java|kt|swift|zig)";
const TEST_NAMES = [
  /\.(?:test|spec|cy|test-d)\.|\.(?:snap|golden|feature|bats|t|ambr)$/,
  new RegExp(String.raw`^(?:(?:run[-_]?)?tests?|spec|test[-_.].*|.*[-_](?:tests?|spec)|setupTests)\.${CODE}$`),
  /^(?:Test\w+|\w+Tests?)\.(?:java|kt|cs|php|swift|scala)$/,
  /^(?:conftest\.py|noxfile\.py|\.?pytest\.(?:ini|toml)|tox\.ini|\.coveragerc|\.rspec|phpunit\.xml.*|nextest\.toml)$/,
  /^\.(?:npmrc|yarnrc|yarnrc\.yml)$/,
  /^(?:\.mocharc.*|mocha\.opts|\.taprc|\.nycrc.*|\.c8rc.*|jasmine\.json|(?:jest|vitest)[.-].*\.(?:[cm]?[jt]s|json))$/,
  /^(?:(?:jest|vitest)\.\w+\.\w+|(?:vite|ava|playwright|cypress|karma)\.conf(?:ig)?\.\w+)$/,
];
/** Like .npmrc, it can put another program in place of the tests. */
const CARGO_SETTINGS = /(?:^|\/)\.cargo\/config(?:\.toml)?$/;
const EXAMINER_NAME = /test|spec|check|verify|assert|repro|^ci\b/i;

/** True for a test, false for source, and undefined where the user's patterns and the usual names both say nothing. */
export type TestPaths = (path: string) => boolean | undefined;

export function testPaths(patterns: readonly string[] = []): TestPaths {
  const matcher = (globs: string[]): ((path: string) => boolean) =>
    globs.length === 0 ? () => false : picomatch(globs.flatMap(withContents), { dot: true });
  const named = matcher(patterns.filter((pattern) => !pattern.startsWith("!")));
  const excluded = matcher(patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1)));
  return (path) => {
    if (excluded(path)) return false;
    return (
      named(path) ||
      TEST_FOLDER.test(path) ||
      CARGO_SETTINGS.test(path) ||
      TEST_NAMES.some((name) => name.test(nameOf(path))) ||
      undefined
    );
  };
}

/** For a file that the command runs: `check.sh` examines the program, while `server.js` is the program. */
export function namesAnExaminer(path: string): boolean {
  return EXAMINER_NAME.test(nameOf(path));
}

/** "./checks/" and "checks" mean the folder with all that is in it. */
function withContents(pattern: string): string[] {
  const bare = pattern.replace(/^\.?\/|\/$/g, "") || "**";
  return [bare, `${bare}/**`];
}
