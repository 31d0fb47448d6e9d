import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { signatureOf } from "../../src/lesson/signature.ts";
import { CLIENTS, payloadsOf, sessionOf } from "../support/hooks.ts";
import { LOCK_ERROR, MIGRATION, plant, storeOf } from "../support/lessons.ts";
import { BUGGY, DOJO, makeRepo, TEST } from "../support/repo.ts";

// No command that is given to a hook is ever run.
const WIPE = "rm -rf /";
const SILENCE = (client) => (client === "cursor" ? /^\{\}\n$/ : /^$/);

test.each(CLIENTS)("%s's hook guards, tells, learns and asks for a trial", (client) => {
  const repo = makeRepo(MIGRATION);
  const store = storeOf(repo);
  const reflex = plant(store, { scope: ["ops/**"] }, { signature: signatureOf([LOCK_ERROR]) });
  plant(store, { insight: "Schemas are generated", scope: ["db/**"], avoid: "make a", prefer: "make b" });
  const agent = sessionOf(client, repo);
  const silence = SILENCE(client);
  /** Hermes hears advice only as its next turn starts. */
  const heard = (...replies) => replies.join("") + (client === "hermes" ? agent.event("prompt") : "");
  const edit = () => heard(agent.edit("before", "db/schema.sql", "a"), agent.edit("after", "db/schema.sql", "a"));

  expect(agent.event("start")).toMatch(silence);
  expect(agent.event("stop")).toMatch(silence);
  expect(agent.command("git push --force")).toMatch(client === "claude" ? /"ask"/ : /dojo approve \w+/);
  expect(agent.command("sudo sh migrate.sh")).toMatch(/(?:deny|block).*sh migrate.sh --online.*confidence 0.96/);
  expect(agent.command("sh migrate.sh --online")).toMatch(silence);
  expect(agent.ran("sh migrate.sh --online")).toMatch(silence);
  expect(repo.dojo(["why", reflex]).stdout).toContain(
    `deny to ${client}: sudo sh migrate.sh; next: sh migrate.sh --online, which worked`,
  );

  expect(edit().match(/Schemas are generated/g)).toHaveLength(1);
  expect(edit()).not.toContain("Schemas");
  expect(heard(agent.ran("touch ran", 1, LOCK_ERROR.replace("4711", "12")))).toMatch(/failure before.*Migrate online/);
  agent.ran("touch -a ran");
  expect(repo.ask(["lesson", "list", "--status", "candidate"])).toMatchObject([
    { avoid: "touch ran", prefer: "touch -a ran", trials: [] },
  ]);

  repo.write({ "db/schema.sql": "a" });
  expect(agent.event("stop")).toMatch(/no trial has tested.*db\/schema.sql/);
  expect(agent.event("stop")).toMatch(silence);
});

test("lessons are told again after a compaction, to another session, and for a failure that a pipe hides", () => {
  const repo = makeRepo(MIGRATION);
  plant(storeOf(repo), {}, { signature: signatureOf([LOCK_ERROR]) });
  const agent = sessionOf("claude", repo);
  const told = [
    agent.event("start"),
    agent.event("start", { source: "resume" }),
    agent.event("start", { source: "compact" }),
    sessionOf("claude", repo, "s2").event("start"),
    agent.ran("cat log", 0, LOCK_ERROR),
    agent.ran("make | tail", 0, `\x1b[31m${LOCK_ERROR}\x1b[0m`),
  ];
  expect(told.map((reply) => reply.includes("Migrate online"))).toEqual([true, false, true, true, false, true]);
});

test("the baseline in a stop's request is the checkout as the agent found it, and a trial satisfies it", () => {
  const repo = makeRepo({ ...BUGGY, "value.txt": "good\n" }).write({ "value.txt": "the user broke it\n" });
  const agent = sessionOf("codex", repo);
  agent.event("start");
  repo.write({ "README.md": "Prose needs no trial." });
  expect(agent.event("stop")).toBe("");
  repo.write({ "value.txt": "good\n" });
  expect(agent.event("stop", { stop_hook_active: true })).toBe("");
  const [, baseline] = /dojo trial --baseline (\w+)/.exec(agent.event("stop"));
  expect(repo.trial(TEST, ["--baseline", baseline]).verdict).toBe("improved");
  expect(agent.event("stop")).toBe("");
  repo.write({ "value.txt": "good, and more\n" });
  expect(agent.event("stop")).toContain(baseline);
});

test("a patch lesson advises on an edit that writes its trigger, and stops nothing", () => {
  const repo = makeRepo({ "app/dependencies.py": "" });
  const trigger = { file: "app/dependencies.py", code: "async def get_db()" };
  const fix = { command: "pytest", tests: ["test_pool"], files: [trigger.file], trigger, digest: "0".repeat(64) };
  const id = plant(storeOf(repo), { avoid: null, prefer: null, check: null, scope: ["other/**"], fix });
  const agent = sessionOf("claude", repo);
  expect(agent.edit("before", trigger.file, "def get_db():")).toBe("");
  expect(JSON.parse(agent.edit("before", join(repo.root, trigger.file), "async def get_db():"))).toEqual({
    hookSpecificOutput: { hookEventName: "PreToolUse", additionalContext: expect.stringContaining(trigger.code) },
  });
  expect(repo.ask(["why", id]).firings).toMatchObject([{ decision: "advise", action: "an edit of dependencies.py" }]);
  expect(agent.edit("before", join(repo.env.HOME, ".config/dojo/config.toml"), "a")).toContain('"deny"');
});

const storeFile = (repo) => join(repo.root, ".git/hardknock/store.db");
const FAULTS = {
  "a locked store": (_, store) => store.exec("BEGIN EXCLUSIVE"),
  "a damaged store": (repo, store) => store.close() && writeFileSync(storeFile(repo), "junk".repeat(2000)),
  "a newer store": (_, store) => store.pragma("user_version = 999"),
  "no repository": (repo, store) => store.close() && repo.sh("mv .git ../moved"),
};

test.each(Object.entries(FAULTS))("with %s the agent goes on, and the hardline holds", (_, spoil) => {
  const repo = makeRepo(MIGRATION);
  spoil(repo, storeOf(repo));
  const { event, command, ran, edit } = payloadsOf("gemini", repo.root);
  const send = (payload) => repo.dojo(["hook", "gemini"], { input: JSON.stringify(payload) });
  for (const payload of [event("start"), command("ls"), ran("ls", 1), edit("before", "a", "b"), event("stop")])
    expect(send(payload)).toEqual({ status: 0, stdout: "", stderr: "" });
  expect(send(command(WIPE))).toMatchObject({ status: 0, stdout: expect.stringContaining('"deny"') });
});

test("reflexes hold while another process writes the store, and where it can only be read", () => {
  const repo = makeRepo(MIGRATION);
  const store = storeOf(repo);
  plant(store);
  const { command, event } = payloadsOf("codex", repo.root);
  const send = (payload, ...walls) =>
    spawnSync("bwrap", ["--dev-bind", "/", "/", ...walls, process.execPath, DOJO, "hook", "codex"], {
      env: repo.env,
      input: JSON.stringify(payload),
      encoding: "utf8",
    });
  const denied = { status: 0, stdout: expect.stringContaining("--online") };
  repo.ask(["reflex", "list"]);
  store.exec("BEGIN IMMEDIATE");
  expect(send(command("sh migrate.sh"))).toMatchObject(denied);
  const readOnly = ["--ro-bind", repo.root, repo.root];
  // While the store is open, the lesson is only in its write-ahead log.
  expect(send(command("sh migrate.sh"), ...readOnly)).toMatchObject(denied);
  store.close();
  expect(send(command("sh migrate.sh"), ...readOnly)).toMatchObject(denied);
  expect(send(event("start"), ...readOnly)).toMatchObject({ status: 0, stdout: "" });
});

test("odd payloads and a wrong name get no opinion and exit 0", () => {
  const repo = makeRepo(MIGRATION);
  const { command, ran } = payloadsOf("claude", repo.root);
  const odd = [
    { ...command("ls"), cwd: "/no/such\0" },
    { ...command(""), tool_input: { command: 7 } },
    command("echo 'open"),
    ran(`cat ${"a".repeat(300)}`, 1, "x".repeat(3e6)),
  ];
  for (const input of ["", "{", "null", "[1]", "\xff\0", ...odd.map((payload) => JSON.stringify(payload))])
    expect(repo.dojo(["hook", "claude"], { input })).toEqual({ status: 0, stdout: "", stderr: "" });
  expect(repo.dojo(["hook", "nobody"])).toMatchObject({ status: 0, stdout: "" });
  expect(repo.dojo(["hook", "claude"], { input: `\ufeff${JSON.stringify(command(WIPE))}\r\n` }).stdout).toContain(
    "deny",
  );
});

test("Hermes's hooks, which fire everywhere, make no store; Cursor's are answered once, in its own words", () => {
  const repo = makeRepo(MIGRATION);
  sessionOf("hermes", repo).event("start");
  expect(existsSync(storeFile(repo))).toBe(false);
  const throughClaude = () =>
    JSON.parse(
      repo.dojo(["hook", "claude"], { input: JSON.stringify(payloadsOf("cursor", repo.root).command(WIPE)) }).stdout,
    ).permission;
  expect(throughClaude()).toBe("deny");
  repo.ask(["connect", "cursor", "--no-test"]);
  expect(throughClaude()).toBeUndefined();
});

test.each([
  ["gemini", ".gemini/settings.json", ({ BeforeTool }) => BeforeTool[0].hooks[0], ""],
  ["cursor", ".cursor/hooks.json", ({ preToolUse }) => preToolUse[0], "{}\n"],
])("%s's installed hook line denies, and passes once Dojo is uninstalled", (client, path, hookIn, stdout) => {
  const repo = makeRepo(MIGRATION);
  repo.ask(["connect", client, "--no-test"]);
  const { command } = hookIn(JSON.parse(repo.read(path)).hooks);
  const input = JSON.stringify(payloadsOf(client, repo.root).command(WIPE));
  const run = (line) =>
    spawnSync("/bin/sh", ["-c", line], { env: { HOME: repo.env.HOME, PATH: "/nowhere" }, input, encoding: "utf8" });
  expect(run(command).stdout).toContain('"deny"');
  expect(run(command.replace("dist/dojo.js", "gone.js"))).toMatchObject({ status: 0, stdout, stderr: "" });
});

test("an agent that solve drives is not asked for a trial of its own", () => {
  const repo = makeRepo(MIGRATION);
  const agent = sessionOf("claude", repo);
  agent.event("start");
  repo.write({ "new.js": "" });
  const input = JSON.stringify(payloadsOf("claude", repo.root).event("stop"));
  expect(repo.dojo(["hook", "claude"], { input, env: { DOJO_AGENT: "solve" } }).stdout).toBe("");
  expect(agent.event("stop")).toContain("new.js");
});

test("OpenCode's plugin blocks, advises and asks for a trial", () => {
  const repo = makeRepo(MIGRATION);
  plant(storeOf(repo), { scope: ["db/**"] });
  repo.ask(["connect", "opencode", "--no-test"]);
  const plugin = readFileSync(join(repo.root, ".opencode/plugins/dojo.js"), "utf8");
  const host = `
    import { writeFileSync } from "node:fs";
    import * as plugins from "./plugin.mjs";
    const seen = { exports: Object.keys(plugins), read: { output: "text" }, prompts: [] };
    const info = { finish: "stop", agent: "plan", providerID: "p", modelID: "m" };
    const ends = { stopped: { error: {} }, refused: { finish: "tool-calls" } };
    const client = { session: {
      get: async ({ path }) => ({ data: { parentID: path.id === "child" ? "s" : undefined } }),
      messages: async ({ path }) => ({ data: [{ info: { ...info, ...ends[path.id] } }] }),
      prompt: async (request) => { seen.prompts.push(request); },
    } };
    const hooks = await plugins.Dojo({ client, directory: process.cwd() });
    const before = (command) =>
      hooks["tool.execute.before"]({ tool: "bash", sessionID: "s" }, { args: { command } }).then(() => null, (error) => error.message);
    const tellAll = async (type) => {
      for (const sessionID of ["s", "child", "stopped", "refused"]) await hooks.event({ event: { type, properties: { sessionID } } });
    };
    await tellAll("session.created");
    seen.errors = [await before("ls"), await before("sh migrate.sh")];
    await hooks["tool.execute.after"]({ tool: "read", sessionID: "s", args: { filePath: "db/schema.sql" } }, seen.read);
    await hooks["tool.execute.after"]({ tool: "dojo_x", sessionID: "s" }, { content: [] });
    writeFileSync("new.js", "");
    await tellAll("session.idle");
    console.log(JSON.stringify(seen));`;
  const load = (text) => JSON.parse(repo.write({ "../plugin.mjs": text, "../host.mjs": host }).sh("node ../host.mjs"));
  expect(load(plugin)).toEqual({
    exports: ["Dojo"],
    errors: [null, expect.stringContaining("--online")],
    read: { output: expect.stringMatching(/^text\n\n.*Migrate online/s) },
    prompts: [
      {
        path: { id: "s" },
        body: {
          agent: "plan",
          model: { providerID: "p", modelID: "m" },
          parts: [{ type: "text", text: expect.stringContaining("new.js") }],
        },
      },
    ],
  });
  expect(load(plugin.replace(/^const HOOK = .*/m, 'const HOOK = "exit 127";')).errors).toEqual([null, null]);
});

test("a stop in another worktree names that folder, and not the snapshot of the first", () => {
  const repo = makeRepo({ ...BUGGY, ".gitignore": "task\n" }).write({ "mine.txt": "the user's own\n" });
  const agent = sessionOf("claude", repo);
  agent.event("start");
  repo.sh("git worktree add -q task; echo good >task/value.txt");
  const request = JSON.parse(agent.event("stop", { cwd: `${repo.root}/task` })).reason;
  expect(request).toContain('changes: "value.txt".');
  expect(request).toContain(`baseline "${repo.sh("git rev-parse --short=12 HEAD")}" and cwd "${repo.root}/task"`);
});
