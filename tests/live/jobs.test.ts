import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { deliver } from "../../src/app/jobs/webhook.ts";
import { uniqueSleep } from "../support/processes.ts";
import { BUGGY, fixedRepo, makeRepo, TEST, writeFiles } from "../support/repo.ts";
import { serve } from "../support/scripted-model.ts";

const inBackground = (repo, command) => repo.json(["trial", "--background", "--", command]);
/** Hangs on its fifth run, until a file outside says that it need not. */
const stalling = (sleep) =>
  `echo >> "$OUTSIDE/runs"; [ "$(wc -l < "$OUTSIDE/runs")" -lt 5 ] || [ -e "$OUTSIDE/go" ] || ${sleep.line}; ${TEST}`;

test("a background trial tests the files as they were when it was started, and wait prints its result", () => {
  const repo = fixedRepo();
  const { id, state } = inBackground(repo, `sleep 0.1; ${TEST}`);
  repo.write({ "value.txt": "worse\n" });
  expect([state, repo.ask(["wait", "--timeout", "0s"])]).toEqual([
    "running",
    expect.objectContaining({ id, state: "running" }),
  ]);
  expect(repo.json(["wait", id.slice(0, 6)])).toMatchObject({ status: 0, id, verdict: "improved" });
  expect(repo.dojo(["wait", "--require", "unchanged"]).status).toBe(1);
});

test("a mistake is told at once, or else by wait", () => {
  const repo = fixedRepo();
  expect(repo.json(["trial", "--background", "--baseline", "nowhere"]).error.code).toBe("bad_ref");
  expect(inBackground(repo, "curl https://me:hunter2hunter2@localhost").error.message).toContain("secret");
  expect(repo.ask(["jobs"])).toEqual([]);
  inBackground(repo, "no-such-program");
  expect(repo.json(["wait"])).toMatchObject({ status: 2, error: { code: "command_not_found" } });
});

test.each([
  ["cancelled", (repo, id) => repo.ask(["cancel", id])],
  [
    "interrupted",
    (_, id) => process.kill(Number(execFileSync("pgrep", ["-f", `run-job ${id}`], { encoding: "utf8" })), "SIGKILL"),
  ],
])("a job that is %s leaves no process, and goes on from its evidence", async (state, stop) => {
  const [repo, sleep] = [fixedRepo(), uniqueSleep()];
  const { id } = inBackground(repo, stalling(sleep));
  await vi.waitFor(
    () =>
      expect([sleep.count(), repo.ask(["jobs"])[0].progress?.activity]).toEqual([1, expect.stringContaining("pair 3")]),
    20_000,
  );
  stop(repo, id);
  await vi.waitFor(() => expect(sleep.count()).toBe(0), 10_000);
  expect(repo.ask(["wait", id])).toMatchObject({ exit: 3, state });
  repo.sh('touch "$OUTSIDE/go"; git checkout .');
  const result = repo.json(["wait", "--resume", id]);
  expect(result).toMatchObject({ verdict: "improved", pairs: 4 });
  expect(repo.json(["show", id.slice(0, 8)])).toMatchObject({ id: result.id, verdict: "improved" });
});

test("the id of a job with rival candidates stands for its best trial", () => {
  const repo = makeRepo(BUGGY);
  for (const value of ["worse", "good"])
    repo.sh(`git checkout -qb ${value}; echo ${value} > value.txt; git commit -qam ${value}; git checkout -q main`);
  const { id } = repo.trial(TEST, ["--background", "--candidate", "worse", "--candidate", "good"]);
  repo.ask(["wait"]);
  repo.ask(["apply", id]);
  expect(repo.read("value.txt")).toBe("good\n");
});

test("a solve runs in the background", () => {
  const repo = makeRepo(BUGGY);
  const { id } = repo.json(["solve", "make it good", "--background", "--agent", "echo good > value.txt", "--", TEST]);
  expect(repo.json(["wait"])).toMatchObject({ status: 0, id, solved: true });
  expect(repo.read("value.txt")).toBe("bad\n");
});

test.each([
  ["json", { kind: "trial", exitCode: 0, repository: "project", summary: expect.stringMatching(/^improved: /) }],
  ["slack", { text: expect.stringContaining("&lt;!channel&gt;") }],
  ["feishu", { msg_type: "text", content: { text: expect.stringMatching(/^[^<]*improved[^<]*$/) } }],
])("a webhook gets the result as %s, after a passing fault", async (format, expected) => {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await json(request));
    response.writeHead(bodies.length === 1 ? 503 : 200).end("{}");
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const repo = fixedRepo();
  writeFiles(repo.env.HOME, {
    ".config/dojo/config.toml": `webhook = "http://127.0.0.1:${server.address().port}/hook"\nwebhook_format = "${format}"\n`,
  });
  inBackground(repo, `${TEST} # <!channel> ${repo.root}/value.txt`);
  await vi.waitFor(() => expect(bodies).toHaveLength(2), 20_000);
  expect(bodies[1]).toMatchObject(expected);
  expect(JSON.stringify(bodies)).not.toContain(repo.outside);
});

test("a webhook's URL may hold a login, and a failure names its cause and not the URL", async () => {
  const logins = [];
  const origin = await serve(({ url, headers, socket }, _, response) => {
    logins.push(headers.authorization);
    if (url === "/broken") socket.destroy();
    else response.writeHead(url === "/moved" ? 308 : 204, { location: "/" }).end();
  });
  const post = (url) => deliver(url, "json", { id: "a" });
  expect(await post(origin.replace("//", "//me:p%40ss@"))).toBeUndefined();
  expect(await post(`${origin}/moved`)).toBe("it answered 308");
  expect(logins).toEqual([`Basic ${btoa("me:p@ss")}`, undefined]);
  expect(await post("hooks/secret")).toBe("its URL is not an http:// or https:// one");
  expect(await post(`${origin}/broken`)).toBe("UND_ERR_SOCKET");
});
