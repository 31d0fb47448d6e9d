import { readFileSync } from "node:fs";
import type { Node } from "web-tree-sitter";
import { packageFile } from "../core/package-files.ts";

/** scripts/build.js copies each of these into the package. */
export type Grammar = "go" | "python" | "rust";

/**
 * Parses `source` and gives what `read` makes of the root node, or undefined if the source has a syntax error.
 * The tree is freed when `read` returns, so its result must hold no node. Offsets count UTF-16 units.
 */
export type TreeParser = <Result>(source: string, read: (root: Node) => Result) => Result | undefined;

const parsers = new Map<Grammar, Promise<TreeParser>>();
let library: Promise<typeof import("web-tree-sitter")> | undefined;

/** Most trials parse nothing, so the library and each grammar are loaded only on request, and once. */
export function loadTreeParser(grammar: Grammar): Promise<TreeParser> {
  const parser = parsers.get(grammar) ?? createParser(grammar);
  parsers.set(grammar, parser);
  return parser;
}

async function createParser(grammar: Grammar): Promise<TreeParser> {
  library ??= loadLibrary();
  const { Language, Parser } = await library;
  const parser = new Parser().setLanguage(await Language.load(readFileSync(wasmFile(`tree-sitter-${grammar}`))));
  return (source, read) => {
    const tree = parser.parse(source);
    try {
      return tree === null || tree.rootNode.hasError ? undefined : read(tree.rootNode);
    } finally {
      tree?.delete();
    }
  };
}

async function loadLibrary(): Promise<typeof import("web-tree-sitter")> {
  const treeSitter = await import("web-tree-sitter");
  await treeSitter.Parser.init({ locateFile: () => wasmFile("web-tree-sitter") });
  return treeSitter;
}

const wasmFile = (name: string): string => packageFile(`dist/parsers/${name}.wasm`);
