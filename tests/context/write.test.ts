import { chmodSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyContext } from "../../src/context/write.ts";
import { scratchFolder } from "../support/repo.ts";
import { ANYWHERE, API, lesson, Project, RELEASE, skill } from "./support.ts";

test("a link stays a link, and its target keeps its mode", () => {
  const project = new Project({ "docs/agents.md": "# Mine\n", "AGENTS.md": { link: "docs/agents.md" } });
  chmodSync(join(project.root, "docs/agents.md"), 0o660);
  project.write([ANYWHERE]);
  expect(project.holders(ANYWHERE)).toEqual(["docs/agents.md"]);
  expect(lstatSync(join(project.root, "AGENTS.md")).isSymbolicLink()).toBe(true);
  expect(lstatSync(join(project.root, "docs/agents.md")).mode & 0o777).toBe(0o660);
});

test("withdrawn lessons leave no file or folder behind, even where Git ignores them", () => {
  const project = new Project();
  const input = { paths: project.paths(), clients: ["claude", "codex", "cursor", "gemini"] };
  project.write([ANYWHERE, API, RELEASE], input);
  expect(project.paths().length).toBeGreaterThan(8);
  project.withdrawAll(input);
  expect(readdirSync(project.root, { recursive: true }).sort()).toEqual(["src", "src/api", "src/api/a.ts"]);
});

test("nothing is written through a link that leaves the repository, enters .git or loops", () => {
  const outside = scratchFolder();
  const project = new Project({
    ".git/config": "",
    ".hardknock": { link: outside },
    ".claude": { link: outside },
    ".agents": { link: ".agents" },
    "AGENTS.md": { link: join(outside, "new.md") },
    "CLAUDE.md": { link: "../new.md" },
    "GEMINI.md": { link: ".git/config" },
  });
  const { changes, notices } = project.write([ANYWHERE, RELEASE]);
  expect(changes).toEqual([]);
  expect(notices.join("\n")).toMatch(/codex: AGENTS.md is not a plain file.*\.hardknock\/context.md is not written/s);
  expect(readdirSync(outside)).toEqual([]);
});

test.each(["../up/**", "/tmp/**", ".git/**", "missing/**", "ignored/**", "module/lib/**", "link/**", ".github/**"])(
  "a lesson for %s gets no nested file",
  (glob) => {
    const project = new Project({
      "AGENTS.md": "",
      ".git/config": "",
      ".github/ci.yml": "",
      "ignored/a": "",
      "module/.git": "",
      "module/lib/a": "",
      link: { link: scratchFolder() },
    });
    const paths = project.paths().filter((path) => !/^(?:ignored|\.git)\//.test(path));
    const { changes } = project.plan([lesson("Why", { scope: [glob] })], { paths });
    expect(changes.map(({ path }) => path)).toEqual([".hardknock/context.md", "AGENTS.md"]);
  },
);

test("a skill's name cannot be a path", () => {
  const { changes } = new Project().plan([skill("Why", "../../docs", ["a", "b"])]);
  expect(changes.map(({ path }) => path)).toEqual([".hardknock/context.md"]);
});

test("a plan is refused when a link has appeared since", () => {
  const project = new Project();
  const plan = project.plan([ANYWHERE]);
  project.add({ ".hardknock": { link: scratchFolder() } });
  expect(() => applyContext(project.root, plan)).toThrow("is no longer a plain file inside the repository");
});
