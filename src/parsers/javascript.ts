import type { Node, ParseResult, ParserOptions } from "oxc-parser";

/**
 * Parses JavaScript or TypeScript, in the dialect that the extension of `path` names. Offsets count UTF-16 units, as
 * string indexes do. Gives undefined if the source has a syntax error.
 */
export type JavaScriptParser = (path: string, source: string, options?: ParserOptions) => ParseResult | undefined;

/** Most trials parse nothing, so the library is loaded only on request. */
export async function loadJavaScriptParser(): Promise<JavaScriptParser> {
  const { parseSync } = await import("oxc-parser");
  return (path, source, options) => {
    // Many projects keep JSX in files named `.js`.
    const result = parseSync(path, source, /\.[cm]?js$/.test(path) ? { lang: "jsx", ...options } : options);
    return result.errors.length === 0 ? result : undefined;
  };
}

/** A node and all the nodes below it, parents first. */
export function nodesIn(root: Node): Node[] {
  const nodes = [root];
  for (const node of nodes) {
    for (const child of Object.values(node).flat()) if (typeof child?.type === "string") nodes.push(child);
  }
  return nodes;
}
