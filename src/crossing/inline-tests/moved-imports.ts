import { moduleNameOf } from "../../core/paths.ts";

const IMPORT = /^\s*(?:import|from|use|export\b.*\bfrom|\}\s*from)\b|\b(?:require|import|mock)\(/;
const SPECIFIER =
  /(?<=["'])[^"'\s]+(?=["'])|(?<=^\s*(?:from|import)\s+)[\w.]+(?=\s+import\b|\s+as\b|\s*$)|(?<=^\s*use\s+)[\w:]+(?=::)/;

/** The import lines of a test file that only follow a module to its new path, as pairs of old and new specifier. */
export function movedImports(oldText: string, newText: string, removedPaths: readonly string[]): [string, string][] {
  const removedNames = new Set(removedPaths.map(moduleNameOf));
  const before = importsOf(oldText);
  const after = importsOf(newText);
  const only = (own: Import[], other: Import[]): Import[] =>
    own.filter(({ specifier }) => !other.some((line) => line.specifier === specifier));
  const added = only(after, before);
  return only(before, after).flatMap(({ specifier, rest }): [string, string][] => {
    const twin = added.find((line) => line.rest === rest);
    const moved = removedNames.has(
      moduleNameOf(specifier.includes("/") ? specifier : specifier.replace(/\.|::/g, "/")),
    );
    return twin && moved ? [[specifier, twin.specifier]] : [];
  });
}

export function rewriteImports(text: string, moves: ReadonlyMap<string, string>): string {
  const rewrite = (line: string): string => line.replace(SPECIFIER, (specifier) => moves.get(specifier) ?? specifier);
  return text.replace(/^.*$/gm, (line) => (IMPORT.test(line) ? rewrite(line) : line));
}

interface Import {
  specifier: string;
  rest: string;
}

function importsOf(text: string): Import[] {
  return text.split(/\r?\n/).flatMap((line) => {
    const specifier = IMPORT.test(line) ? SPECIFIER.exec(line)?.[0] : undefined;
    return specifier === undefined ? [] : [{ specifier, rest: line.replace(SPECIFIER, "") }];
  });
}
