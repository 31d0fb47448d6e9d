import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { edit, read } from "../../src/agent/tool-process/files.ts";

describe("an edit", () => {
  beforeEach(() => {
    const [home, outside] = [process.cwd(), mkdtempSync(join(tmpdir(), "dojo-test-"))];
    mkdirSync(join(outside, "reality"));
    process.chdir(join(outside, "reality"));
    return () => {
      process.chdir(home);
      rmSync(outside, { recursive: true });
    };
  });

  test.each([
    ["takes its text literally", "a b", "b", "$& $1", "a $& $1"],
    ["keeps CRLF across lines", "a\r\nb\r\nc\r\n", "a\nb", "x\ny", "x\r\ny\r\nc\r\n"],
    ["keeps CRLF in lines that it adds", "a\r\nb\r\n", "a", "x\ny", "x\r\ny\r\nb\r\n"],
    ["keeps CRLF from a line's end", "a\r\nb\r\n", "\nb", "", "a\r\n"],
    ["keeps CRLF in a whole file", "a\r\n", undefined, "x\ny\n", "x\r\ny\r\n"],
    ["keeps each part's ends in a mixed file", "a\r\nb\nc\n", "b\nc", "x\ny", "a\r\nx\ny\n"],
    ["keeps a byte order mark", "\ufeffa", "a", "b", "\ufeffb"],
  ])("%s", (_, before, old, text, after) => {
    writeFileSync("f", before);
    expect(edit("f", old, text)).toBe("Changed f.");
    expect(readFileSync("f", "utf8")).toBe(after);
  });

  test("makes a new file's folders, and follows a link that stays inside", () => {
    expect(edit("a/b/f", undefined, "x")).toBe("Created a/b/f.");
    symlinkSync("a/b/f", "link");
    edit("link", "x", "y");
    expect([read("a/b/f"), read("a")]).toEqual(["y", "b/"]);
  });

  test.each([
    ["a a", "a", "b", "is in f 2 times"],
    ["a", "z", "b", "old_text is not in f"],
    ["a", "a", "a", "already holds exactly that"],
    [Buffer.from("caf\xe9", "latin1"), "caf", "b", "is not UTF-8"],
  ])("of %j that cannot be made changes nothing", (before, old, text, message) => {
    writeFileSync("f", before);
    expect(() => edit("f", old, text)).toThrow(message);
    expect(readFileSync("f")).toEqual(Buffer.from(before));
  });

  test("reaches nothing outside, nor what no patch holds", () => {
    symlinkSync("..", "up");
    symlinkSync("../absent", "dangling");
    for (const path of ["../f", join(process.cwd(), "../f"), "up/f", "dangling"])
      expect(() => edit(path, undefined, "x")).toThrow("outside the repository");
    expect(() => read("up")).toThrow("outside the repository");
    for (const path of [".git/config", "a/node_modules/f"])
      expect(() => edit(path, undefined, "x")).toThrow("no part of the patch");
    expect(readdirSync("..")).toEqual(["reality"]);
  });
});
