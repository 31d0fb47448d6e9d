import fc from "fast-check";
import { expect, test } from "vitest";
import { ANYWHERE, API, lesson, Project, RELEASE, SQL, skill } from "./support.ts";

const USED = { "AGENTS.md": "# Mine\n", "CLAUDE.md": "# Mine\n" };
const SKILL = ".agents/skills/cut-release/SKILL.md";
const many = (amount, fieldsOf = () => ({})) =>
  Array.from({ length: amount }, (_, n) => lesson(`Lesson ${n}`, fieldsOf(n)));

test("a CRLF checkout is up to date, with the store or without it", () => {
  const project = new Project({ ...USED });
  const lessons = [ANYWHERE, API, RELEASE, lesson("Two lines", { prefer: "a\nb" })];
  project.write(lessons);
  for (const path of project.paths()) project.add({ [path]: project.read(path).replaceAll("\n", "\r\n") });
  expect(project.plan([]).changes).toEqual([]);
  expect(project.plan(lessons).changes).toEqual([]);
});

test("an entry is rendered anew, withdrawn, or left alone", () => {
  const project = new Project(USED);
  const [known, withdrawn, unseen] = many(3);
  project.write([known, withdrawn, unseen]);
  project.add({ "AGENTS.md": project.read("AGENTS.md").replace("Lesson 2", "Lesson 2,  reworded") });
  project.write([{ ...known, confidence: 0.98 }], { isWithdrawn: (label) => withdrawn.id.startsWith(label) });
  expect(project.read("AGENTS.md").match(/(?<=LESSON: ).*|confidence [\d.]+/g)).toEqual([
    "Lesson 0",
    "confidence 0.98",
    "Lesson 2,  reworded",
    "confidence 0.96",
  ]);
});

test("the budget keeps the best, and counts the entries of other clones", () => {
  const project = new Project(USED);
  const lessons = many(40).sort((a, b) => (a.id < b.id ? -1 : 1));
  project.write(lessons.slice(20), { tokens: 300 });
  expect(project.read(".hardknock/context.md").length).toBeLessThanOrEqual(1200);
  expect(project.holders(lessons[20])).toEqual(["AGENTS.md", "CLAUDE.md"]);
  expect(project.holders(lessons[39])).toEqual([]);
  expect(project.plan(lessons.slice(0, 20), { tokens: 300 }).changes).toEqual([]);
});

test("two clones with different lessons settle on the same files", () => {
  const pool = many(24, (n) => ({ confidence: 0.95 + (n % 5) / 100, scope: [ANYWHERE, API, SQL][n % 3].scope }));
  const property = fc.property(fc.subarray(pool), fc.subarray(pool), (ours, theirs) => {
    const project = new Project(USED);
    // Each clone's turn can only trade a lesson for a better one, so the turns come to an end.
    for (const lessons of [ours, theirs, ours, theirs, ours, theirs]) project.write(lessons, { tokens: 250 });
    for (const lessons of [theirs, ours, []]) expect(project.plan(lessons, { tokens: 250 }).changes).toEqual([]);
  });
  fc.assert(property, { seed: 4, numRuns: 15 });
});

test("clones that each proved or promoted the same lessons settle on the best that either has", () => {
  const project = new Project(USED);
  const elsewhere = { basis: { at: "2026-02-01T00:00:00Z", trial: "fedcba9876543210", pairs: 6 }, reviewed: false };
  const promoted = { confidence: null, basis: { ...elsewhere.basis, trial: null } };
  const ours = many(6, (n) => ({ confidence: n === 0 ? 0.98 : 0.96 }));
  const theirs = many(6, (n) => ({ ...elsewhere, confidence: n === 5 ? 0.99 : 0.957, ...(n === 0 && promoted) }));
  for (const lessons of [ours, theirs, ours]) project.write(lessons, { tokens: 200 });
  for (const lessons of [theirs, ours]) expect(project.plan(lessons, { tokens: 200 }).changes).toEqual([]);
  expect(
    project
      .read("AGENTS.md")
      .match(/(?<=LESSON: ).*|confidence .*/g)
      .slice(0, 4),
  ).toEqual(["Lesson 5", "confidence 0.99, trial fedcba98", "Lesson 0", "confidence 0.98, trial 01234567"]);
});

test("in any layout, one write settles the files and withdrawing every lesson restores them", () => {
  const names = [
    ...[
      "AGENTS.md",
      "AGENTS.override.md",
      "CLAUDE.md",
      "CONTEXT.md",
      "GEMINI.md",
      ".hermes.md",
      ".cursorrules",
    ].flatMap((name) => [name, `src/api/${name}`]),
    ...[".claude/CLAUDE.md", ".claude/a", ".codex/a", ".cursor/rules/a.mdc", ".gemini/a", ".hermes/a", "opencode.json"],
  ];
  const lessons = [ANYWHERE, API, SQL, RELEASE];
  const property = fc.property(fc.subarray(names, { maxLength: 5 }), (paths) => {
    const project = new Project(Object.fromEntries(paths.map((path) => [path, "mine\n"])));
    project.write(lessons);
    expect(project.plan(lessons).changes).toEqual([]);
    expect(project.plan([]).changes).toEqual([]);
    project.withdrawAll();
    expect(project.paths().map(project.read, project).join("")).toBe("mine\n".repeat(paths.length));
    expect(project.paths()).toHaveLength(paths.length + 1);
  });
  fc.assert(property, { seed: 5, numRuns: 30 });
});

test("entries that this store has not seen follow a client to its new file", () => {
  const project = new Project({ "AGENTS.md": "# Mine\n" });
  project.write([ANYWHERE]);
  project.add({ "AGENTS.override.md": "# New\n" }).write([]);
  expect(project.holders(ANYWHERE)).toEqual(["AGENTS.override.md"]);
});

test("the number of files is bounded, and the best lessons get them", () => {
  const lessons = many(30, (n) => ({ scope: [`p${n}/**`] }));
  const project = new Project({ ...USED, ...Object.fromEntries(lessons.map((_, n) => [`p${n}/a.ts`, ""])) });
  const { changes, notices } = project.plan(lessons);
  expect(changes).toHaveLength(3 + 25 + 25);
  expect(changes.map(({ path }) => path)).toContain("p24/AGENTS.md");
  expect(notices).toEqual([expect.stringContaining("25 of 30 nested"), expect.stringContaining("25 of 30 rules")]);
});

test("a skill is written for every client, with its steps", () => {
  const project = new Project(USED);
  project.write([RELEASE]);
  expect(project.read(SKILL)).toMatch(/^---\nname: cut-release\ndescription: "Cut a release"\n---\n/);
  expect(project.read(SKILL)).toContain("```sh\nnpm run build\nnpm pack\n```");
  expect(project.read(".claude/skills/cut-release/SKILL.md")).toBe(project.read(SKILL));
});

test("of two skills with one name, the first to be proven is written", () => {
  const project = new Project(USED);
  const earlier = skill("Ship", "cut-release", ["make", "make dist"], { basis: { ...RELEASE.basis, at: "2025" } });
  project.write([RELEASE]);
  expect(project.write([earlier]).changes.map(({ path }) => path)).not.toContain(SKILL);
  project.write([RELEASE, earlier]);
  expect(project.read(SKILL)).toMatch(/description: "Ship".*make dist/s);
  expect(project.holders(RELEASE)).toEqual([]);
});

test("the user's own skill or rule is never overwritten", () => {
  const project = new Project({ [SKILL]: "mine", ".cursor/rules/dojo.mdc": "mine" });
  expect(project.write([RELEASE]).notices).toHaveLength(2);
  project.withdrawAll();
  expect([project.read(SKILL), project.read(".cursor/rules/dojo.mdc")]).toEqual(["mine", "mine"]);
});
