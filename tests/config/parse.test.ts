import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkoutSettings } from "../../src/config/load.ts";
import { parseSettings } from "../../src/config/parse.ts";
import { SETTING_NAMES } from "../../src/config/settings.ts";
import { parseTasks } from "../../src/config/tasks.ts";
import { complaintOf } from "../chaos/support.ts";
import { scratchFolder, writeFiles } from "../support/repo.ts";

const example = readFileSync(".hardknock.example/config.toml", "utf8");
const SCHEDULE = '[[schedules]]\nname = "a"\ncron = "0 3 * * *"\nrun = "sync"\n';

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
  ['\ncomand = "x"', ':2: there is no setting "comand". Did you mean "command"?'],
  ["[trial]\nrepeat = 1", ':1: there is no setting "trial".'],
  ["timeout = 30", ':1: "timeout" cannot be 30. It takes a time in quotes'],
  ['timeout = "soon"', ':1: "timeout" cannot be "soon". It takes a time in quotes'],
  ['command = ""', ':1: "command" cannot be "". It takes a shell line'],
  ['command = "npm\u00a0test"', ':1: "command" cannot be "npm\u00a0test". It takes ordinary spaces'],
  ['repeat = "2"', ':1: "repeat" cannot be "2". It takes a whole number from 1 to 1000, with no quotes'],
  ['tests = "e2e"', ':1: "tests" cannot be "e2e". It takes a list'],
  ['isolation = "AUTO"', ':1: "isolation" cannot be "AUTO". Did you mean "auto"?'],
  ['clients = ["codex", "claud"]', ':1: "clients" cannot hold "claud". Did you mean "claude"?'],
  [`${SCHEDULE}${SCHEDULE}timezon = "UTC"`, ':9: there is no key "timezon". Did you mean "timezone"?'],
  [`${SCHEDULE}[[schedules]]\nname = "b"`, ':5: "cron" is missing'],
  ['timeout = "https://a:secret@b"', ':1: "timeout" cannot be this text.'],
  ["```toml\nrepeat = 1\n```", ":1: illegal character in key; the line has a Markdown code fence"],
  ["\nrepeat =\u00a01", ":2: invalid value; the line has a no-break space"],
  ["command = \u201cmake\u201d", ":1: invalid value; the line has a curly quote"],
  ["\n\ncommand = npm test", ":3: "],
  ["c\0o\0", ": the file is UTF-16"],
])("%j is refused with its place and cause", (text, message) => {
  expect(complaintOf(() => parseSettings(text))).toContain(`.hardknock/config.toml${message}`);
});

test("a text of several lines has no CR, however the file was saved", () => {
  expect(parseSettings('setup = """\r\nmake\r\nmake docs"""\r\n').setup).toBe("make\nmake docs");
});

test.each([
  ['tsak = "b"', ':4: there is no key "tsak". Did you mean "task"?'],
  ['name = "b"', ':3: "task" is missing. It takes what to do'],
  ['task = "b"\nrequire = "Unchanged"', ':5: "require" cannot be "Unchanged". Did you mean "unchanged"?'],
])("a second task with %j is refused with its place and cause", (text, message) => {
  expect(complaintOf(() => parseTasks(`[[task]]\ntask = "a"\n[[task]]\n${text}`, "t.toml"))).toContain(
    `t.toml${message}`,
  );
});
