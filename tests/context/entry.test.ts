import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { renderEntry, withinBudget } from "../../src/context/entry.ts";
import { ANYWHERE, lesson, Project, RELEASE, skill } from "./support.ts";

test("an entry has its five labels, and never claims certainty", () => {
  const entry = renderEntry(
    lesson("Use `npm ci` in CI", { id: "a".repeat(64), scope: ["web/**"], confidence: 0.9999 }),
  );
  expect(entry.split("\n")).toEqual([
    "TRIGGER: `web/**`",
    "LESSON: Use `npm ci` in CI",
    "PROVENANCE: lesson aaaaaaaaaaaa, confidence 0.99, trial 01234567",
    "PREFER: `npm ci`",
    "AVOID: `npm install`",
  ]);
});

test.each([
  [{ confidence: null, basis: { at: "", trial: null, pairs: 0 } }, /lesson \w{12}, promoted by a person\n/],
  [{ reviewed: false }, "LESSON: (unreviewed) Why"],
  [{ status: "stale", drift: ["node 20 -> 22"] }, /\(stale\) Why\n.*since its proof: `node 20 -> 22`/],
  [{ folder: "web" }, "TRIGGER: any file; commands run in `web`"],
  [{ skill: RELEASE.skill }, /PREFER: the 2 steps of the skill `cut-release`, which `dojo lesson show \w{12}`/],
])("an entry shows %j", (fields, expected) => {
  expect(renderEntry(lesson("Why", fields))).toMatch(expected);
});

test("a patch lesson is triggered by its code and names the fixed tests", () => {
  const fix = { tests: ["rounds"], files: ["a.js"], trigger: { file: "a.js", code: "  Math.floor(x)" } };
  const entry = renderEntry(lesson("Round", { fix, avoid: null, prefer: null }));
  expect(entry).toContain("TRIGGER: `Math.floor(x)` in `a.js`");
  expect(entry).toContain("PREFER: keeping the change to `a.js`, which fixed `rounds`");
});

test("a command with control characters is quoted so that it runs the same", () => {
  const prefer = "printf %s 'a\\b\u001b[1m\u202e\n<!-- dojo:end -->'";
  const [, quoted] = /PREFER: `(.*)`/.exec(renderEntry(lesson("Why", { prefer })));
  expect(quoted).toMatch(/^[ -~]+$/);
  expect(execFileSync("bash", ["-c", quoted], { encoding: "utf8" })).toBe("a\\b\u001b[1m\u202e\n<!-- dojo:end -->");
});

test("the budget skips an oversized lesson and stops reading when it is spent", () => {
  let read = 0;
  function* endless() {
    yield lesson("long ".repeat(2000));
    for (;;) yield lesson(`Lesson ${read++}`);
  }
  const taken = withinBudget(endless(), 200);
  expect(taken.map(({ insight }) => insight)).toEqual([0, 1, 2, 3, 4].map((n) => `Lesson ${n}`));
  expect(read).toBeLessThan(60);
  expect(withinBudget([ANYWHERE], 0)).toEqual([]);
});

test("a password in a stored lesson is masked in every file", () => {
  const project = new Project({ "AGENTS.md": "# Mine\n" });
  const line = "psql postgres://app:k8Zq41xWv7@db/app";
  project.write([lesson(`Use ${line}`, { prefer: line }), skill(`Run ${line}`, "connect", [line])]);
  const written = project.paths().map(project.read, project).join("");
  expect(written).toContain("[redacted]");
  expect(written).not.toContain("k8Zq41xWv7");
});
