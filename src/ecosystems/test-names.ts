// The names that mean a test in any language. Each language's rules say which of them it trusts.
import { nameOf } from "../core/paths.ts";

const HELPER_FOLDERS = String.raw`_?(?:\w+[-_])?tests?|e2e|testing|test[-_]?(?:data|suite|utils?|helpers?|support|fixtures|cases)|fixtures|goldens?|mocks`;
const HELPER_FOLDER = new RegExp(`(?:^|/)(?:${HELPER_FOLDERS})/`, "i");
const TEST_FOLDER = new RegExp(
  String.raw`(?:^|/)(?:${HELPER_FOLDERS}|__\w+__|specs?|cypress|snapshots|[\w.]+\.Tests?)/`,
  "i",
);
const CLEAR_NAME = /\.(?:test|spec|cy|test-d|tst)\.|^(?:(?:run[-_]?)?tests?|test[-_.].*|setupTests)\.\w+$/;
const DOUBTFUL_NAME = /^(?:spec|.*[-_](?:tests?|spec))\.\w+$/;
/** Any other word that holds "test", "check" or "spec" counts, as "selftest" and "TESTFLAGS" must. */
const UNRELATED_WORDS =
  /(?<![a-z])(?:(?:la|con|pro|de|grea|fas|shor|smar|ligh|tigh|brigh|hot|sof|stric|quie)test|attest)|check(?:out|sum|point|box)|(?:in|re|a|su|pro|per|retro|intro)spect|speci(?:al|f|es)|spectr/gi;

/** For Git: a wide net for the files that may be tests. */
export const TEST_PATHSPECS = [":(icase)*test*", ":(icase)*spec*"];

export function inTestFolder(path: string): boolean {
  return TEST_FOLDER.test(path);
}

/** The test folders whose names source code seldom has. */
export function inHelperFolder(path: string): boolean {
  return HELPER_FOLDER.test(path);
}

/** As `a.test.js` and `test_a.py` have. */
export function hasClearTestName(path: string): boolean {
  return CLEAR_NAME.test(nameOf(path));
}

/** Tests have such names, but so has source: `openapi-spec.js`, `ab_test.py`. */
export function hasDoubtfulTestName(path: string): boolean {
  return DOUBTFUL_NAME.test(nameOf(path));
}

/** Whether a name holds one of the words, and not just by accident, as "latest" holds "test". */
export function speaksOf(words: RegExp, name: string): boolean {
  return words.test(name.replace(UNRELATED_WORDS, " "));
}

/** For what a command runs: `check.sh` examines the program, while `server.js` is the program. */
export function namesACheck(name: string): boolean {
  return speaksOf(/test|spec|check|verify|assert|repro|^ci\b/i, name);
}
