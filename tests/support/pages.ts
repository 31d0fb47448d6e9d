import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { PROJECT } from "./repo.ts";

export const PAGES = ["README.md", ...readdirSync(join(PROJECT, "docs")).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith(".md"),
);

/** The Markdown tokens of one type on a page, at any depth. */
export function tokensOf(page, type) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(join(PROJECT, page), "utf8")), (token) => {
    if (token.type === type) found.push(token);
  });
  return found;
}

/** The shell lines in a page's fenced blocks that call Dojo, with continuations joined. */
export function dojoLinesOf(page) {
  return tokensOf(page, "code")
    .flatMap(({ text }) => text.replace(/ *\\\n */g, " ").split("\n"))
    .map((line) => line.replace(/^ *(?:\$ )?/, "").replace("node dist/dojo.js", "dojo"))
    .filter((line) => /(?:^|&& |\| )dojo /.test(line));
}

/** As GitHub names them. */
export function anchorsOf(page) {
  return tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
}
