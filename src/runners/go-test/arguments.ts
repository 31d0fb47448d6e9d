const SWITCH =
  /^--?(?:test\.)?(?:[ainvx]|race|msan|asan|cover|short|failfast|json|benchmem|fullpath|trimpath|work|modcacherw|linkshared|buildvcs|artifacts)$|=/;
const CHOOSES_FILES = /^--?(?:tags|mod|modfile|overlay|race|msan|asan)(?:=|$)/;

/** The arguments of `go test`, around its list of packages. */
export interface GoArguments {
  before: string[];
  packages: string[];
  after: string[];
  /** The flags, with their values, that decide which packages a pattern matches. */
  buildFlags: string[];
}

/** Takes a flag out of those that are meant for `go test`, and returns its last value. */
export function takeFlag({ before, after }: GoArguments, name: string): string | undefined {
  const flag = new RegExp(`^--?(?:test\\.)?${name}(?:=(.*))?$`, "s");
  let value: string | undefined;
  for (const words of [before, after]) {
    for (let at = 0; at < words.length && !/^--?args$|^--$/.test(words[at] ?? ""); ) {
      const [word = "", length] = [words[at], SWITCH.test(words[at] ?? "") || !words[at]?.startsWith("-") ? 1 : 2];
      const found = flag.exec(word);
      if (found) value = words.splice(at, length)[1] ?? found[1];
      else at += length;
    }
  }
  return value;
}

/** The packages are the first words in a row that are neither flags nor their values. Later words go to the tests. */
export function readGoArguments(args: readonly string[]): GoArguments {
  const read: GoArguments = { before: [], packages: [], after: [], buildFlags: [] };
  const rest = [...args];
  while (rest.length > 0) {
    const [word = ""] = rest;
    const isFlag = word.startsWith("-");
    const taken = rest.splice(0, /^--?args$|^--$/.test(word) ? rest.length : isFlag && !SWITCH.test(word) ? 2 : 1);
    if (CHOOSES_FILES.test(word)) read.buildFlags.push(...taken);
    if (!isFlag && read.after.length === 0) read.packages.push(word);
    else (read.packages.length === 0 ? read.before : read.after).push(...taken);
  }
  return read;
}
