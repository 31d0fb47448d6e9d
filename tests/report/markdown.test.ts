import { marked } from "marked";
import { expect, test } from "vitest";
import { makeRepo } from "../support/repo.ts";

const HOSTILE = "`` <img src=x> | **bold** [link](http://x.test) @team\n```\n# heading\n````\n<script>";

test("in Markdown, names and logs stay text", () => {
  const body = `require("node:test")(${JSON.stringify(HOSTILE)}, () => { if (require("fs").existsSync("bad")) throw new Error(${JSON.stringify(HOSTILE)}); });`;
  const repo = makeRepo({ "test/<b>`.test.js": body }).write({ bad: "" });
  const { stdout, status } = repo.dojo(["trial", "--format", "markdown", "--", "node --test # <i>"]);
  const html = marked.parse(stdout);
  expect(status).toBe(1);
  expect(html).toContain("<h3>Dojo: regressed</h3>");
  expect(html.match(/&lt;script&gt;/g).length).toBeGreaterThanOrEqual(2);
  expect(html.replace(/<code[^>]*>[^<]*<\/code>/g, "")).not.toMatch(/img|bold|link|@team|heading|script|<b>|<i>/);
  expect(repo.dojo(["show", "--format", "markdown"]).stdout).toBe(stdout);
});
