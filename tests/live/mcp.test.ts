import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { signatureOf } from "../../src/lesson/signature.ts";
import { CLAIM, LOCK_ERROR, MIGRATION, plant, storeOf } from "../support/lessons.ts";
import { uniqueSleep } from "../support/processes.ts";
import { BUGGY, DOJO, fixedRepo, makeRepo, TEST, writeFiles } from "../support/repo.ts";

const FIX = "--- a/value.txt\n+++ b/value.txt\n@@ -1 +1 @@\n-bad\n+good\n";
const SOON = { timeout: 30_000 };

async function serve(repo, folder = "", options = {}) {
  const client = new Client({ name: "tester", version: "1" }, options);
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [DOJO, "mcp"],
    cwd: join(repo.root, folder),
    env: repo.env,
  });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name, args, options = {}) => {
    const { content, structuredContent, isError } = await client.callTool(
      { name: `hardknock_${name}`, arguments: args },
      options,
    );
    return { text: content[0].text, json: structuredContent, isError };
  };
  return { client, transport, call };
}

test("the tools are few and annotated, and both allow-lists trim them", async () => {
  const repo = makeRepo(BUGGY);
  const toolsNow = async (folder) => (await (await serve(repo, folder)).client.listTools()).tools;
  const tools = await toolsNow("..");
  expect(JSON.stringify(tools)).not.toMatch(/anyOf|oneOf|additionalProperties|\$ref/);
  expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual([
    ["hardknock_run_trial", false],
    ["hardknock_trial_status", false],
    ["hardknock_lessons", true],
    ["hardknock_propose_lesson", false],
    ["hardknock_check_command", true],
  ]);
  repo.write({ ".hardknock/config.toml": 'mcp_tools = ["hardknock_lessons", "hardknock_run_trial"]\n' });
  writeFiles(repo.env.HOME, {
    ".config/dojo/config.toml": 'mcp_tools = ["hardknock_lessons", "hardknock_trial_status"]\n',
  });
  expect(await toolsNow()).toMatchObject([{ name: "hardknock_lessons" }]);
});

test("a diff is tried with progress, its logs can be read, and it can be filed as a lesson", async () => {
  const repo = makeRepo({ ...BUGGY, "test.sh": "grep -q good value.txt || { echo the value is bad; exit 1; }\n" });
  const before = repo.state();
  const { call } = await serve(repo);
  const progress = [];
  const { text, json } = await call(
    "run_trial",
    { task: "Mend it", trial_code_diff: FIX, test_cmd: TEST },
    { onprogress: (each) => progress.push(each) },
  );
  expect(json).toMatchObject({ verdict: "improved", sandbox: true, pairs: 6, tests: { broken: [] } });
  expect(text).toMatch(new RegExp(`improved.*${json.id.slice(0, 8)}`, "is"));
  expect(Math.max(text.length, JSON.stringify(json).length)).toBeLessThan(2000);
  expect(progress[0]).toMatchObject({ progress: 1, message: expect.any(String) });
  expect(repo.state()).toEqual(before);

  const status = await (await serve(repo)).call("trial_status", { id: json.id.slice(0, 8), logs: true });
  expect(status.json).toMatchObject({ verdict: "improved", logs: expect.stringContaining("the value is bad") });
  expect(status.text).toContain(status.json.logs);
  expect((await call("propose_lesson", { insight: "Keep it good", trial: json.id })).json).toMatchObject({
    reviewed: false,
    scope: ["value.txt"],
  });
  for (const [name, args, code] of [
    ["run_trial", { task: "a", trial_code_diff: "no diff", test_cmd: TEST }, "bad_patch"],
    ["run_trial", { task: "a", test_cmd: TEST }, "no_change"],
    ["run_trial", { task: "a", test_cmd: TEST, wait_for_previous: true }, "no_change"],
    ["run_trial", { task: "a", test_cmd: TEST, diff: FIX }, "usage"],
    ["propose_lesson", { insight: "a", trial: json.id, avoid: "b" }, "usage"],
  ]) {
    const failure = await call(name, args);
    expect(failure).toMatchObject({ isError: true, json: { error: { code } } });
    expect(failure.text).toContain(failure.json.error.message);
  }
});

test("the working tree is tried under chaos, and an id is given to poll", async () => {
  const { call } = await serve(fixedRepo());
  const args = { task: "a", test_cmd: `test "$A" = b && ${TEST}`, chaos: "set-env:name=A,value=b", wait_seconds: 0 };
  const { text, json } = await call("run_trial", args);
  expect(json).toMatchObject({ status: "running", verdict: null });
  expect(text).toContain(json.id);
  expect((await call("trial_status", { id: json.id })).json).toMatchObject({
    id: json.id,
    faults: [{ fired: expect.anything() }],
  });
});

test("lessons are found by path and by error, a proposal runs nothing, and a command is checked", async () => {
  const repo = makeRepo(MIGRATION);
  const id = plant(storeOf(repo), { scope: ["db/**"] }, { signature: signatureOf([LOCK_ERROR]) });
  const { call } = await serve(repo);
  const found = { text: expect.stringContaining(CLAIM.prefer), json: { lessons: [{ id, prefer: CLAIM.prefer }] } };
  expect(await call("lessons", { path: "db/new.sql" })).toMatchObject(found);
  expect(await call("lessons", { error: LOCK_ERROR })).toMatchObject(found);

  const proposal = await call("propose_lesson", {
    insight: "Zebras",
    avoid: "false",
    prefer: `touch ${repo.outside}/ran`,
  });
  expect(proposal).toMatchObject({
    text: expect.stringContaining("candidate"),
    json: { status: "candidate", trials: [] },
  });
  expect(repo.ask(["why", proposal.json.id]).proposedBy).toEqual({ kind: "agent", name: "tester" });
  const modern = await serve(repo, "", { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  const { json } = await modern.call("propose_lesson", { insight: "Yaks", avoid: "false", prefer: "true" });
  expect(repo.ask(["why", json.id]).proposedBy.name).toBe("tester");
  expect((await call("lessons", { error: "Zebras", path: ["migrate.sh"] })).json).toEqual({ lessons: [] });
  expect(await call("check_command", { command: CLAIM.avoid })).toMatchObject({
    text: expect.stringMatching(/^deny.*--online/),
    json: { decision: "deny" },
  });
});

test("a build script that the patch changes is guarded before Dojo runs it", async () => {
  const manifest = (build) => ({ "package.json": { main: "dist/n.js", scripts: { build, test: "node test.js" } } });
  const repo = makeRepo({
    ...manifest("mkdir -p dist && cp src/n.js dist"),
    ".gitignore": "dist\n",
    "src/n.js": "module.exports = 1;\n",
    "test.js": 'require("./dist/n.js");\n',
  });
  repo.sh("npm run build");
  plant(storeOf(repo), { avoid: "touch marker", prefer: "touch -c marker" });
  repo.write({ ...manifest("touch marker"), "src/n.js": "module.exports = 2;\n" });
  const { call } = await serve(repo);
  expect((await call("run_trial", { task: "a" })).json.error?.code).toBe("guarded");
});

test("what an agent supplies is guarded, and sandboxed unless the user's own settings say otherwise", async () => {
  const repo = fixedRepo({ "package.json": { scripts: { test: TEST } } });
  plant(storeOf(repo), { avoid: "touch marker", prefer: "touch -c marker" });
  const { call } = await serve(repo);
  const trial = async (test_cmd) => (await call("run_trial", { task: "a", test_cmd })).json;
  expect((await trial("touch marker")).error).toMatchObject({
    code: "guarded",
    message: expect.stringContaining("touch -c"),
  });
  repo.write({ "package.json": { scripts: { test: "touch marker" } } });
  expect((await trial()).error.code).toBe("guarded");

  const escaped = join(repo.outside, "escaped");
  repo.write({ "package.json": { scripts: { test: TEST } } });
  expect(await trial(`touch ${escaped}; true`)).toMatchObject({ sandbox: true });
  expect(existsSync(escaped)).toBe(false);
  writeFiles(repo.env.HOME, { ".config/dojo/config.toml": `unsandboxed = ["${repo.root}"]\n` });
  expect(await trial(`touch ${escaped}; true`)).toMatchObject({ sandbox: false });
  expect(existsSync(escaped)).toBe(true);
  expect((await trial(`false && rm ${repo.root}/value.txt`)).error.message).toContain("uncommitted work");
});

test("a trial ends when its call is cancelled, when it is told to, and when the client leaves", async () => {
  const { client, transport, call } = await serve(fixedRepo());
  const sleep = uniqueSleep();
  const args = { task: "a", test_cmd: sleep.line };
  const endsOn = async (end) => {
    await expect.poll(sleep.count, SOON).toBeGreaterThan(0);
    await end();
    await expect.poll(sleep.count, SOON).toBe(0);
  };
  const cancelling = new AbortController();
  const cancelled = call("run_trial", args, { signal: cancelling.signal }).catch(() => "cancelled");
  await endsOn(() => cancelling.abort());
  expect(await cancelled).toBe("cancelled");

  const { id } = (await call("run_trial", { ...args, wait_seconds: 0 })).json;
  await expect(call("trial_status", { id }, { timeout: 50 })).rejects.toThrow("timed out");
  expect((await call("trial_status", { id, wait_seconds: 0.3 })).json.status).toBe("running");
  await endsOn(async () =>
    expect((await call("trial_status", { id: id.slice(0, 8), cancel: true })).json.error.code).toBe("interrupted"),
  );

  await call("run_trial", { ...args, wait_seconds: 0 });
  const { pid } = transport;
  await endsOn(() => client.close());
  await expect.poll(() => existsSync(`/proc/${pid}`), SOON).toBe(false);
});

test("a trial that is cancelled in the same breath stops, and so does the server when nobody reads it", async () => {
  const { root, env } = fixedRepo();
  const server = spawn(process.execPath, [DOJO, "mcp"], { cwd: root, env, stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => server.kill());
  const send = (...all) =>
    server.stdin.write(all.map((each) => `${JSON.stringify({ jsonrpc: "2.0", ...each })}\n`).join(""));
  const call = (id, name, args) => ({
    id,
    method: "tools/call",
    params: { name: `hardknock_${name}`, arguments: args },
  });
  const answer = async () => JSON.parse((await once(server.stdout, "data"))[0]).result;
  const sleep = uniqueSleep();
  const args = { task: "a", test_cmd: sleep.line };
  const clientInfo = { name: "tester", version: "1" };
  send({ id: 0, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  expect((await answer()).protocolVersion).toBe("2025-06-18");
  send(
    call(1, "run_trial", args),
    { method: "notifications/cancelled", params: { requestId: 1 } },
    call(2, "trial_status", {}),
  );
  expect((await answer()).structuredContent).toMatchObject({ error: { code: "interrupted" } });

  send(call(3, "run_trial", args));
  await expect.poll(sleep.count, SOON).toBeGreaterThan(0);
  server.stdout.destroy();
  send(call(4, "trial_status", { wait_seconds: 0 }));
  await expect.poll(() => [server.exitCode, sleep.count()], SOON).toEqual([0, 0]);
});

test("a trial judges the worktree that the agent names, and no folder outside the repository's", async () => {
  const repo = fixedRepo({ ".gitignore": ".trees\n" });
  repo.sh("git worktree add -q .trees/task; echo worse >.trees/task/value.txt; git init -q .trees/clone");
  const cwd = join(repo.root, ".trees/task");
  const { call } = await serve(repo);
  const task = { task: "Mend it", test_cmd: TEST };
  const named = await call("run_trial", { ...task, cwd });
  expect(named.json).toMatchObject({ verdict: "failing", checkout: cwd });
  expect(named.text).toContain(cwd);
  const guessed = await call("run_trial", task);
  expect(guessed.json).toMatchObject({ verdict: "improved", checkout: repo.root });
  expect(guessed.text).toContain("call again with cwd");
  expect((await call("trial_status", { cwd })).json.id).toBe(named.json.id);
  for (const outside of [repo.outside, ".trees/clone", "missing", "value.txt", ".git"])
    expect((await call("run_trial", { ...task, cwd: outside })).json.error.message).toContain("not a folder in a");
});
