import { describe, expect, test } from "vitest";
import { parseTasks } from "../../src/config/tasks.ts";

describe("a task list", () => {
  const TASK = '[[task]]\ntask = "fix it"\n';

  test("gives each task a name and its own choices", () => {
    expect(parseTasks(`${TASK}${TASK}name = "b"\nbaseline = "v1"\nrequire = "unchanged"\n`, "t.toml")).toEqual([
      { name: "1. fix it", task: "fix it", choices: {} },
      { name: "b", task: "fix it", choices: { baseline: "v1", require: "unchanged" } },
    ]);
  });

  test.each([
    ["", "t.toml: it must hold from 1 to 500 [[task]] tables"],
    ['[[tasks]]\ntask = "a"', "t.toml:1: it must hold"],
    [`${TASK}${TASK}comand = "x"`, 't.toml:5: there is no key "comand"'],
    [`${TASK}[[task]]\nname = "b"`, 't.toml:3: "task" is missing'],
    [`${TASK}chaos = 3`, 't.toml:3: "chaos" cannot be 3'],
    [`${TASK}require = "regressed"`, 't.toml:3: "require" cannot be "regressed"'],
    [`${TASK}name = "a"\n${TASK}name = "a"`, 't.toml:4: two tasks are named "a"'],
  ])("%j is refused by its line", (text, message) => {
    expect(() => parseTasks(text, "t.toml")).toThrow(message);
  });
});
