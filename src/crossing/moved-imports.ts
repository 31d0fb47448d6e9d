import { rulesFor } from "../ecosystems/test-files.ts";
import type { Import, Versions } from "../ecosystems/test-rules.ts";
import type { TreeFiles } from "../git/reader.ts";
import { replaceSpans } from "./changed-file.ts";

/** What a patch does to source files, which tells where a module may have moved. */
export interface SourceMoves {
  baseline: TreeFiles;
  candidate: TreeFiles;
  removed: readonly string[];
  /** Those that it adds or changes. */
  written: readonly string[];
}

/**
 * An import that only follows a module to its new path belongs to the source. Gives each version of a test with such
 * imports as the other side's source needs them, or `texts` itself if there are none.
 */
export async function followMovedImports(path: string, texts: Versions, moves: SourceMoves): Promise<Versions> {
  const rules = rulesFor(path);
  if (!rules || !moves.removed.some((removed) => rulesFor(removed) === rules)) return texts;
  const [before, after] = await Promise.all([rules.imports.list(path, texts.old), rules.imports.list(path, texts.new)]);
  if (!before || !after) return texts;
  const naming = async (imports: Import[], files: TreeFiles, paths: readonly string[]): Promise<Import[]> => {
    const found: Import[] = [];
    for (const each of imports)
      if (paths.some(await rules.imports.resolve(each.specifier, path, files))) found.push(each);
    return found;
  };
  const gone = await naming(notIn(after, before), moves.baseline, moves.removed);
  // A module may also be merged into one that the test imports already.
  const arrived = gone.length > 0 ? await naming(after, moves.candidate, moves.written) : [];
  const fresh = arrived.filter(
    (each) => !before.some((old) => old.specifier === each.specifier && takesAll(old, each) && takesAll(each, old)),
  );

  const twins = new Map<Import, Import>();
  const taken = new Set<Import>();
  for (const old of gone) {
    const twin = fresh.find((each) => !taken.has(each) && takesAll(each, old));
    if (!twin) continue;
    twins.set(old, twin);
    taken.add(twin);
  }
  if (twins.size === 0) return texts;
  const pairs = [...twins];
  const reversed = pairs.map(([old, twin]): [Import, Import] => [twin, old]);
  return {
    old: rewrite(texts.old, gone, pairs, texts.new),
    new: rewrite(texts.new, notIn(before, fresh), reversed, texts.old),
  };
}

function notIn(others: readonly Import[], imports: readonly Import[]): Import[] {
  const specifiers = new Set(others.map(({ specifier }) => specifier));
  return imports.filter(({ specifier }) => !specifiers.has(specifier));
}

function takesAll(taker: Import, other: Import): boolean {
  return other.names.every((name) => taker.names.includes(name));
}

/** An import of `loose` that has no twin of its own follows another of the same module. */
function rewrite(
  text: string,
  loose: readonly Import[],
  pairs: readonly [Import, Import][],
  otherText: string,
): string {
  const imports = new Set([...pairs.map(([own]) => own), ...loose]);
  const replacements = [...imports].flatMap((each) => {
    const [, twin] =
      pairs.find(([own]) => own === each) ?? pairs.find(([own]) => own.specifier === each.specifier) ?? [];
    return twin ? [{ ...each, text: otherText.slice(twin.start, twin.end) }] : [];
  });
  return replaceSpans(text, replacements);
}
