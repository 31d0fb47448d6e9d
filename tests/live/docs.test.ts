import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test, vi } from "vitest";
import { readSchedules } from "../../src/app/jobs/read-schedules.ts";
import { parseFixtureRef, rangeIn } from "../../src/chaos/fixture-ref.ts";
import { runCli } from "../../src/cli/program.ts";
import { SETTING_NAMES } from "../../src/config/settings.ts";
import { parseTasks } from "../../src/config/tasks.ts";
import { commandLine } from "../../src/shell/quote.ts";
import { readAsTyped } from "../../src/shell/read.ts";
import { compose } from "../chaos/support.ts";
import { MIGRATION, plant, storeOf, team } from "../support/lessons.ts";
import { anchorsOf, dojoLinesOf, PAGES, tokensOf } from "../support/pages.ts";
import { BUGGY, DOJO, fixedRepo, makeRepo, PROJECT, scratchFolder, TEST, writeFiles } from "../support/repo.ts";

const onEveryPage = (find) => PAGES.flatMap((page) => find(page).map((found) => [page, found]));

/** Nothing is run: the parser hands the command to this function. */
async function parseCommand(args) {
  const parsed = [];
  await runCli(args, async (_, flags) => parsed.push(flags));
  expect(parsed).toHaveLength(args.includes("--help") || args[0] === "completion" ? 0 : 1);
  return parsed[0];
}

test.each(onEveryPage(dojoLinesOf))("%s: %s is accepted", async (_, line) => {
  const calls = readAsTyped(line).filter(({ name }) => name === "dojo");
  expect(calls).not.toEqual([]);
  for (const { args } of calls) {
    const flags = await parseCommand(args.map(({ text }) => text));
    const specs = flags?.all("chaos") ?? [];
    if (specs.length > 0 && !rangeIn(specs.map(parseFixtureRef))) compose(specs);
  }
});

const tomlOf = (page) => tokensOf(page, "code").flatMap(({ lang, text }) => (lang === "toml" ? [text] : []));

test.each(onEveryPage(tomlOf))("%s: TOML example %# loads", async (_, text) => {
  const keys = Object.keys(parseToml(text));
  if (keys.includes("task")) expect(parseTasks(text, "tasks.toml")).not.toEqual([]);
  else if (keys.includes("fault")) expect(compose("mine", { mine: text }).chaos.faults).not.toEqual([]);
  else {
    const folder = scratchFolder();
    const isRepositorys = keys.every((key) => SETTING_NAMES.includes(key));
    writeFiles(folder, { [isRepositorys ? ".hardknock/config.toml" : "dojo/config.toml"]: text });
    vi.stubEnv("XDG_CONFIG_HOME", folder);
    // It reads both files of settings in full.
    const schedules = readSchedules(folder);
    expect(schedules.length > 0).toBe(keys.includes("schedules"));
    for (const { args } of schedules) await parseCommand(args);
  }
});

test("every relative link leads to a file, and to a heading in it", () => {
  const linksOf = (page) => tokensOf(page, "link").flatMap(({ href }) => (/^\w+:/.test(href) ? [] : [href]));
  const broken = onEveryPage(linksOf).filter(([page, href]) => {
    const [path, anchor] = href.split("#");
    const target = path === "" ? page : join(dirname(page), path);
    return !existsSync(join(PROJECT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map((link) => link.join(": "))).toEqual([]);
});

describe("in a scratch repository", () => {
  const SCRIPTS = { test: TEST, migrate: "sh migrate.sh", "schema:check": "test -f migrated" };
  const PACKAGE = { "package.json": { scripts: SCRIPTS } };

  const run = (repo, line) => repo.sh(`dojo() { ${commandLine([process.execPath, DOJO])} "$@"; }\n${line}`);

  /** Examples are picked one by one, since some others would reach a host or start an agent. */
  function example(page, pattern) {
    const line = dojoLinesOf(page).find((each) => pattern.test(each));
    expect(line, `${page} has no example like ${pattern}`).toBeDefined();
    return line;
  }

  test("the README's sequence takes a lesson to an agent's file and to a teammate", () => {
    const [mine, theirs] = team(2, { ...BUGGY, ...MIGRATION, ...PACKAGE, "AGENTS.md": "# Notes\n" }).clones;
    const step = (pattern) => run(mine, example("README.md", pattern));
    mine.write({ "value.txt": "good\n" });
    expect(step(/^dojo trial +#/)).toMatch(/^improved/);
    expect(step(/^dojo lesson add/)).toMatch(/^proven/);
    step(/^dojo context --write/);
    expect(mine.read("db/AGENTS.md")).toContain("PREFER: `npm run migrate -- --online`");
    step(/^dojo sync/);
    expect(run(theirs, example("README.md", /^dojo sync/))).toMatch(/imported +A plain migration/);
    // So the first example of that page has been run too.
    expect(example("docs/lessons.md", /--avoid/)).toBe(example("README.md", /^dojo lesson add/));
  });

  test("trials: rival candidates are ranked, and the winner is reduced", () => {
    const repo = makeRepo({ ...BUGGY, "notes.txt": "a\n", ".hardknock/config.toml": `command = "${TEST}"` });
    repo.sh("git checkout -qb other-branch; echo c > notes.txt; git commit -qam other; git checkout -q main");
    repo.sh("echo b > notes.txt; git diff > a.patch; echo good > value.txt; git diff > b.patch; git checkout -q .");
    expect(run(repo, example("docs/trials.md", /--candidate/))).toMatch(/^improved/);
    const { id } = repo.ask(["log"]).find(({ verdict }) => verdict === "improved");
    run(repo, example("docs/trials.md", /^dojo reduce/).replace(/\b3f9a\w*/, id));
    expect(repo.read("small.patch").match(/^\+\+\+ .*/gm)).toEqual(["+++ b/value.txt"]);
  });

  test("trials: a printed number is compared", () => {
    const repo = makeRepo({ ...PACKAGE, "test.sh": "cat leaks.txt\n", "leaks.txt": "leaked=9\n" });
    repo.write({ "leaks.txt": "leaked: 3\n" });
    expect(run(repo, example("docs/trials.md", /--metric leaked/))).toMatch(/^improved .*leaked/);
  });

  test("lessons: a patch teaches one lesson in either way, and a skill is proven", () => {
    const repo = fixedRepo({
      ".hardknock/config.toml": `command = "${TEST}"`,
      "AGENTS.md": "# Notes\n",
      "build/.keep": "",
      Makefile: "build/app:\n\ttest ! -e build/lock && touch build/app\n",
    });
    expect(run(repo, example("docs/lessons.md", /--lesson/))).toContain("proven");
    const [{ id }] = repo.ask(["log"]);
    expect(run(repo, example("docs/lessons.md", /--from/).replace(/\b3f9a\w*/, id))).toMatch(/^proven/);
    expect(repo.ask(["lesson", "list"])).toHaveLength(1);
    expect(run(repo, example("docs/lessons.md", /--skill/))).toMatch(/^proven/);
    repo.dojo(["context", "--write"]);
    expect(repo.read(".agents/skills/recover-build-lock/SKILL.md")).toContain("rm build/lock");
  });

  test("context: the three commands print, write and check the entry that the page shows", () => {
    const [{ text: entry }] = tokensOf("docs/context.md", "code");
    const field = (name) => new RegExp(`^${name}: \`?(.*?)\`?$`, "m").exec(entry)[1];
    const repo = makeRepo({ "AGENTS.md": "# Notes\n", "web/a.js": "" });
    const parts = {
      insight: field("LESSON"),
      scope: [field("TRIGGER")],
      prefer: field("PREFER"),
      avoid: field("AVOID"),
    };
    plant(storeOf(repo), parts);
    const [print, write, check] = tokensOf("docs/context.md", "table")[0].rows.map(([cell]) => cell.tokens[0].text);
    const withoutIds = (text) => text.replace(/\b[0-9a-f]{8,12}\b/g, (id) => "0".repeat(id.length));
    expect(withoutIds(run(repo, print.replace("[PATH...]", "web")))).toContain(withoutIds(entry));
    expect(() => run(repo, check)).toThrow();
    run(repo, write);
    run(repo, check);
    expect(withoutIds(repo.read("web/AGENTS.md"))).toContain(withoutIds(entry));
  });
});
