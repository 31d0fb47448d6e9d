import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkoutSettings } from "../../src/config/load.ts";
import { parseSettings } from "../../src/config/parse.ts";
import { SETTING_NAMES } from "../../src/config/settings.ts";
import { scratchFolder, writeFiles } from "../support/repo.ts";

const example = readFileSync(".hardknock.example/config.toml", "utf8");

test("the example loads, and shows every setting", () => {
  const settings = parseSettings(example);
  expect(Object.keys(settings).sort()).toEqual(SETTING_NAMES.toSorted());
  expect(settings).toMatchObject({ command: "npm test", timeout: 600_000 });
});

test("a file saved on Windows gives the same settings", () => {
  const root = scratchFolder();
  writeFiles(root, { ".hardknock/config.toml": `\ufeff${example.replaceAll("\n", "\r\n")}` });
  expect(checkoutSettings(root)).toEqual(parseSettings(example));
});

test.each([
  ['\ncomand = "x"', ':2: there is no setting "comand".'],
  ["[trial]\nrepeat = 1", ':1: there is no setting "trial".'],
  ["timeout = 30", ':1: "timeout" must be a time in quotes'],
  ['timeout = "soon"', ':1: "timeout" must be a time in quotes'],
  ['command = ""', ':1: "command" must be a shell line'],
  ["repeat = 0", ':1: "repeat" must be a whole number'],
  ['tests = "e2e"', ':1: "tests" must be a list'],
  ["\n\ncommand = npm test", ":3: "],
  ["c\0o\0", ": the file is UTF-16"],
])("%j is refused with its place and cause", (text, message) => {
  expect(() => parseSettings(text)).toThrow(`.hardknock/config.toml${message}`);
});
