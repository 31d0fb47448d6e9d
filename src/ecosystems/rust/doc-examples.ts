import type { Token } from "marked";
import { isDocComment, type Prefix } from "./items.ts";

/** Markdown that does not match holds no block of code. */
export const CODE_BLOCK = /```|~~~|^(?: {4}|\t)/m;
const RUST_TAG = /^$|\b(?:rust|no_run|should_panic|compile_fail|ignore|edition\d+|test_harness|standalone_crate)\b/;

export type ExampleFinder = (markdown: string) => string[];

/** Finds the blocks of code that rustdoc runs, each with the tags that say how. */
export async function loadExampleFinder(): Promise<ExampleFinder> {
  const { lexer, walkTokens } = await import("marked");
  return (markdown) => {
    const examples: string[] = [];
    const add = (token: Token): void => {
      if (token.type === "code" && RUST_TAG.test(token.lang ?? ""))
        examples.push(`~~~~${token.lang ?? ""}\n${token.text}\n~~~~`);
    };
    if (CODE_BLOCK.test(markdown)) walkTokens(lexer(markdown), add);
    return examples;
  };
}

export function isDoc(prefix: Prefix): boolean {
  return isDocComment(prefix) || docStrings(prefix).length > 0;
}

/** The Markdown of an item's documentation. */
export function markdownOf(docs: readonly Prefix[]): string {
  const lines = docs.flatMap((doc) => textOf(doc).split(/\r?\n/));
  const indent = Math.min(...lines.map((line) => line.search(/\S/)).filter((column) => column >= 0));
  return lines.map((line) => line.slice(indent)).join("\n");
}

function textOf(doc: Prefix): string {
  if (doc.text.startsWith("//")) return doc.text.slice(3).trimEnd();
  if (doc.text.startsWith("/*")) return doc.text.slice(3, -2).replace(/^[ \t]*\*(?= |\r?$)/gm, "");
  return docStrings(doc).join("\n");
}

/** The text of `#[doc = "..."]`, also under `cfg_attr` and in `concat!`. A page that it includes is crossed by itself. */
function docStrings({ tokens }: Prefix): string[] {
  const start = tokens.findIndex((token, at) => token === "doc" && tokens[at + 1] === "=");
  if (start < 0 || tokens.includes("include_str")) return [];
  return tokens.slice(start).flatMap((token) => {
    const [, raw, text] = /^(r#*)?"([\s\S]*)"#*$/.exec(token) ?? [];
    return text === undefined ? [] : raw ? text : text.replaceAll("\\n", "\n").replaceAll('\\"', '"');
  });
}
