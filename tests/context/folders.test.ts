import { expect, test } from "vitest";
import { folderOf } from "../../src/core/paths.ts";
import { lesson, Project } from "./support.ts";

const projectWith = (paths, files = {}) =>
  new Project({ "AGENTS.md": "# Mine\n", ...Object.fromEntries(paths.map((path) => [path, ""])), ...files });
const lessonFor = (folder) => lesson(`About ${folder}`, { scope: [`${folder}/**`] });

// The lesson is for the folder of the first file.
test.each([
  ["public/js/app.js", ""],
  ["src/pages/api/user.ts src/main.ts", "src"],
  ["web/app/shop/page.tsx web/package.json", "web"],
  ["app/src/main/res/values/strings.xml app/build.gradle", "app"],
  ["service/src/main/resources/init.sh service/pom.xml", "service"],
  ["ios/Images.xcassets/Contents.json ios/App.swift", ""],
  ["_posts/2020-01-01-a.md", ""],
  ["Site/wwwroot/lib/x/a.js Site/wwwroot/lib/x/package.json", ""],
  ["db/changes/001_users.js", ""],
  ["test/__fixtures__/a/index.js test/a.test.js", "test"],
  ["handbook/setup.md handbook/build.js", ""],
  ["manual/ext/roles.py manual/conf.py", ""],
  ["landing/js/menu.js landing/index.html", ""],
  ["db/schema.sql", "db"],
  ["src/feed.js eleventy.config.js package.json", ""],
  ["server/ui/menu.js server/main.go go.mod", "server"],
  ["unheard-of/a.xyz", ""],
  ["src/billing/tax.ts src/billing/README.md package.json", "src/billing"],
  ["front/src/main.ts front/index.html front/package.json", "front/src"],
  ["packages/api/package.json", "packages/api"],
])("with %s, the lesson goes to %j", (paths, home) => {
  const project = projectWith(paths.split(" "));
  const scoped = lessonFor(folderOf(paths.split(" ")[0]));
  const file = home ? `${home}/AGENTS.md` : "AGENTS.md";
  project.write([scoped]);
  expect(project.holders(scoped)).toEqual([file]);
  expect(project.read(file)).toContain(`TRIGGER: \`${scoped.scope[0]}\``);
  expect(project.plan([scoped]).changes).toEqual([]);
});

test.each([
  ["all:starter", "cmd/AGENTS.md"],
  ['version.txt "starter/*"', "cmd/AGENTS.md"],
  ["*", "AGENTS.md"],
  ["starter/*.go", "cmd/starter/AGENTS.md"],
])("with //go:embed %s, the lesson goes to %s", (patterns, file) => {
  const project = projectWith(["go.mod", "cmd/starter/main.go"], { "cmd/main.go": `//go:embed ${patterns}\n` });
  const scoped = lessonFor("cmd/starter");
  project.write([scoped]);
  expect(project.holders(scoped)).toEqual([file]);
});

test("a file of the user's in a served folder is used, and gets no neighbour", () => {
  const project = projectWith(["public/a.js"], { "public/AGENTS.md": "# Ours\n" });
  const scoped = lessonFor("public");
  project.write([scoped]);
  expect(project.holders(scoped)).toEqual(["public/AGENTS.md"]);
  project.write([scoped], { clients: ["codex", "gemini"] });
  expect(project.holders(scoped)).toEqual(["AGENTS.md", "GEMINI.md"]);
  expect(project.read("public/AGENTS.md")).toBe("# Ours\n");
});

test.each([true, false])(
  "an earlier file in a served folder is deleted and its entry moves up (known: %s)",
  (isKnown) => {
    const project = projectWith(["web/a.js"], { "CLAUDE.md": "# Mine\n" });
    const scoped = lessonFor("web");
    project.write([scoped]);
    expect(project.holders(scoped)).toContain("web/AGENTS.md");
    const lessons = isKnown ? [scoped] : [];
    expect(project.add({ "web/index.html": "" }).write(lessons).notices).toEqual([]);
    expect(project.paths("web/")).toEqual(["web/a.js", "web/index.html"]);
    expect(project.holders(scoped)).toEqual([".claude/rules/dojo-web.md", "AGENTS.md"]);
    expect(project.plan(lessons).changes).toEqual([]);
  },
);
