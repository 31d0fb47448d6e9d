const GLOBALS = new Set(
  "global globalThis window process console require sys os builtins Object Array Function Promise Date Math JSON Error expect assert".split(
    " ",
  ),
);
const IMPORT = /^\s*(?:import|from)\b|\brequire\(/;
/** Each captures the name whose member is set. */
const SETS_MEMBER = [
  /(?<![\w$.])([\w$]+)(?:\(["'][^"']*["']\))?(?:\.[\w$]+|\[[^\]]*\])+\s*=(?![=>])/,
  /(?:(?<!\.)setattr|Object\.(?:assign|definePropert\w+)|\.(?:stub|replace|method))\(\s*([\w$]+)/,
];
const LONGEST_LINE = 500;

/**
 * Whether a test file has gained a line that changes a global or something that it imports. Where the runner loads
 * every file into one process, that reaches the tests of the others.
 */
export function setsSharedState(oldText: string, newText: string): boolean {
  const known = new Set(oldText.split("\n"));
  const lines = newText.split("\n").filter((line) => line.length <= LONGEST_LINE);
  const imported = new Set(lines.filter((line) => IMPORT.test(line)).flatMap((line) => line.match(/[\w$]+/g) ?? []));
  return lines
    .filter((line) => !known.has(line))
    .flatMap((line) => SETS_MEMBER.flatMap((pattern) => pattern.exec(line)?.[1] ?? []))
    .some((name) => GLOBALS.has(name) || imported.has(name));
}
