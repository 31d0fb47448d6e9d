import type { Graft } from "./graft.ts";

const RUST_EXAMPLE = /^[ \t]*\/\/[/!] *(```|~~~)[\s\S]*?\1/gm;
const PYTHON_EXAMPLE = /^ *>>> .*(?:\n(?! *(?:"""|'{3}|>>> |$)).*)*/gm;
const EXAMPLES: [path: RegExp, example: RegExp][] = [
  [/\.rs$/, RUST_EXAMPLE],
  [/\.md$/, /^ *(```|~~~)[\s\S]*?\1/gm],
  [/\.(?:py|rst|txt)$/, PYTHON_EXAMPLE],
];

export const graftRustExamples = examplesGraft(RUST_EXAMPLE);
export const graftPythonExamples = examplesGraft(PYTHON_EXAMPLE);

/** Whether a documentation test of the old text is gone from the new, or edited. */
export function losesExample(path: string, oldText: string, newText: string): boolean {
  const example = EXAMPLES.find(([pattern]) => pattern.test(path))?.[1];
  if (example === undefined) return false;
  const now = new Set(newText.match(example));
  return (oldText.match(example) ?? []).some((found) => !now.has(found));
}

/** Crosses documentation tests that were edited where they stand. Once one is added or moved, none has a sure twin. */
function examplesGraft(example: RegExp): Graft {
  return (source, tests) => {
    const [own, donated] = [[...(source.match(example) ?? [])], [...(tests.match(example) ?? [])]];
    const [ownSet, donatedSet] = [new Set(own), new Set(donated)];
    const isTwin = (text: string, at: number): boolean => {
      const other = donated[at] ?? "";
      // An example may end its docstring on its own last line.
      return text === other || !(donatedSet.has(text) || ownSet.has(other) || /"""|'''/.test(text + other));
    };
    if (own.length !== donated.length || !own.every(isTwin)) return source;
    let at = 0;
    return source.replace(example, () => donated[at++] ?? "");
  };
}
