import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Queue } from "bullmq";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseAddress } from "../../src/remote/queue/connection.ts";
import { decode, encode, KEYS, PREFIX, QUEUE } from "../../src/remote/queue/wire.ts";
import { recordsOf } from "../../src/store/records.ts";
import { ONE_PAIR, ownFixture } from "../chaos/programs.ts";
import { storeOf } from "../support/lessons.ts";
import { packDep } from "../support/packages.ts";
import { freePort } from "../support/processes.ts";
import { remoteFlags, remoteTrial, startRedis, startWorker, until } from "../support/redis.ts";
import { BUGGY, fixedRepo, makeRepo, notice, TEST, writeFiles } from "../support/repo.ts";

const PASSWORD = "correct-horse-battery";
const patch = (value) => `--- a/value.txt\n+++ b/value.txt\n@@ -1 +1 @@\n-bad\n+${value}\n`;

describe("a remote trial", () => {
  test("is stored whole, so that show, log, replay, reduce, apply and --lesson work on it", async () => {
    const redis = await startRedis({ password: PASSWORD });
    const worker = await startWorker(redis, "north", [], { TZ: "Asia/Tokyo" });
    const repo = makeRepo({ "value.txt": "bad\n", "test/check.sh": "true\n" });
    repo.sh("git checkout -qb fix");
    repo.commit({ "value.txt": "good\n", "test/check.sh": "echo checking; grep -q good value.txt\n" });
    repo.sh("git checkout -q main");
    writeFiles(repo.env.HOME, { ".config/dojo/config.toml": `redis_url = "${redis.url}"\n` });
    const before = repo.state();

    const result = repo.trial("sh test/check.sh", ["--remote", "--candidate", "fix", "--lesson", "Keep it good"]);
    expect(result).toMatchObject({ verdict: "improved", status: 0, pairs: 6, worker: "north", sandbox: true });
    expect(result.candidate).toMatchObject({ commit: repo.sh("git rev-parse fix"), fingerprint: expect.any(String) });
    expect(result.lesson).toMatchObject({ outcome: "proven", trials: [result.id] });
    expect(repo.state()).toEqual(before);
    expect(repo.ask(["log"])).toMatchObject([{ id: result.id, verdict: "improved" }]);
    expect(repo.dojo(["show", result.id]).stdout).toContain("on north");
    expect(repo.dojo(["show", result.id, "--logs"]).stdout).toContain("checking");
    const replay = repo.json(["replay", result.id]);
    expect(replay).toMatchObject({
      verdict: "improved",
      replay: { drift: expect.arrayContaining([expect.stringMatching(/^TZ /)]) },
    });
    expect(repo.dojo(["reduce", result.id]).stdout).toContain("+good");
    expect(repo.json(["apply", result.id]).written).toEqual(["test/check.sh", "value.txt"]);

    expect(await worker.stop("SIGTERM")).toBe(0);
    expect(worker.output + repo.sh("cat .git/hardknock/store.db*")).not.toContain(PASSWORD);
  });

  test("sends only what the worker lacks, and no history, .env file or variable", async () => {
    const redis = await startRedis({ password: PASSWORD });
    const worker = await startWorker(redis, "north", ["--no-sandbox"]);
    const bulk = Array.from({ length: 300 }, (_, n) => [`data/${n % 7}/${n}.bin`, randomBytes(10_000)]);
    const repo = makeRepo({ "removed.txt": "stays-home-history\n" })
      .commit({ ...BUGGY, ...Object.fromEntries(bulk), "removed.txt": null, "app/.env.test": "A=stays-home-tracked\n" })
      .write({ ".env": "B=stays-home-local\n", "value.txt": "good\n" });
    repo.env.COLOUR = "stays-home-variable";
    const command = 'echo "[$COLOUR$DOJO_REDIS_URL]"; ls -A . app; sh test.sh';
    const first = await remoteTrial(repo, redis, command, ONE_PAIR);
    expect(first).toMatchObject({ sandbox: false, baseline: { tree: repo.sh("git rev-parse HEAD^{tree}") } });
    expect(notice(first, "not-sent")).toBe("The worker ran without app/.env.test, .env.");
    const [{ log }] = repo.json(["show", "--logs"]).runs;
    expect(log).toMatch(/^\[\]\n[\s\S]*value\.txt/);
    expect(log).not.toContain(".env");
    const held = (text) =>
      repo.sh(
        `git -C ${worker.home}/.cache/dojo-worker/*-0 cat-file --batch-all-objects --batch | grep -ac ${text} || :`,
      );
    expect([held("'grep -q good'"), held("stays-home")]).toEqual(["1", "0"]);

    await remoteTrial(repo.write({ "data/3/new.txt": "new\n" }), redis, command, ONE_PAIR);
    await until(() => worker.events("finished").length === 2);
    const [all, change] = worker.events("finished").map(({ receivedBytes }) => receivedBytes);
    expect(all).toBeGreaterThan(3_000_000);
    expect(change).toBeLessThan(3000);
  });

  test("ranks several candidates at the higher bar, and adds to their evidence on whichever worker", async () => {
    const redis = await startRedis();
    const workers = await Promise.all(["north", "south"].map((name) => startWorker(redis, name, ["--no-sandbox"])));
    const repo = makeRepo(BUGGY);
    writeFiles(repo.outside, { "no.patch": patch("worse"), "yes.patch": patch("good") });
    const flags = ["--candidate", "../no.patch", "--candidate", "../yes.patch", "--seed", "7"];
    const first = await remoteTrial(repo, redis, TEST, flags);
    expect(first.candidates).toMatchObject([
      { verdict: "improved", rivals: 2, pairs: 7 },
      { verdict: "failing", rivals: 2 },
    ]);

    await workers.find(({ name }) => name === first.worker).stop("SIGTERM");
    const again = await remoteTrial(repo, redis, TEST, flags);
    expect(again.worker).not.toBe(first.worker);
    expect(notice(again, "evidence-carried")).toContain("7 earlier pairs");
    expect(again.confidence).toBeGreaterThan(first.confidence);
    const seedsOf = ({ id }) => repo.json(["show", id, "--logs"]).runs.map(({ pairSeed }) => pairSeed);
    expect(new Set([...seedsOf(first), ...seedsOf(again)]).size).toBe(first.pairs + again.pairs);
  });

  test("takes a swept fixture, a metric, a folder and a timeout along, and brings failures back", async () => {
    const redis = await startRedis();
    await startWorker(redis, "north", ["--no-sandbox"]);
    const fixture =
      '[parameters]\nload = { about = "n" }\n[[fault]]\nkind = "variable"\nname = "LOAD"\nvalue = "{{load}}"\n';
    const script = (most, leaked) => `echo leaked=${leaked}; [ "\${LOAD:-0}" -le ${most} ]\n`;
    const repo = makeRepo({ "app/run.sh": script(1, 9) }).write({
      "app/run.sh": script(9, 2),
      ...ownFixture("busy", fixture),
    });
    const remote = (command, ...flags) => repo.trial(command, remoteFlags(redis, ...flags), { cwd: "app" });

    const underFaults = remote("sh run.sh", "--chaos", "busy:load=1..2");
    expect(underFaults).toMatchObject({
      verdict: "improved",
      chaos: { fixtures: ["busy:load=2"] },
      storm: { sweep: { baseline: { breaksAt: 2 } }, control: { verdict: "unchanged" } },
    });
    expect(repo.json(["show", underFaults.storm.control.id])).toMatchObject({ worker: "north", chaos: { calm: true } });
    expect(remote("sh run.sh", "--metric", "leaked")).toMatchObject({
      verdict: "improved",
      metric: { outcome: "better", candidate: { median: 2 } },
    });
    const hung = remote("sleep 60", "--timeout", "100ms", ...ONE_PAIR);
    expect(hung).toMatchObject({ pairs: 1, grid: { "new/new": { timedOut: 1 } } });
    expect(remote("no-such-program")).toMatchObject({
      status: 2,
      error: { code: "command_not_found", message: expect.stringMatching(/^On north: /) },
    });
  });
});

test("a lesson of a remote trial depends on the worker's tools, and on none that only the client has", async () => {
  const [redis, repo] = [await startRedis(), fixedRepo()];
  const pathWith = (tool, version) => {
    writeFiles(repo.outside, { [`${tool}/${tool}`]: `#!/bin/sh\necho ${version}\n` });
    chmodSync(join(repo.outside, tool, tool), 0o755);
    return { PATH: `${join(repo.outside, tool)}:${process.env.PATH}` };
  };
  await startWorker(redis, "north", ["--no-sandbox"], pathWith("python2.1", "2.1.3"));
  const flags = remoteFlags(redis, "--lesson", "Keep it good");
  const { lesson } = repo.trial(`python2.1 || python2.2; ${TEST}`, flags, { env: pathWith("python2.2", "2.2.3") });
  const { body } = recordsOf(storeOf(repo), lesson.id).find((each) => each.body.kind === "evidence");
  expect(body.conditions.tools).toEqual({ "python2.1": "2.1.3" });
});

describe("a Redis URL", () => {
  test("reaches a server over TLS, as a user who may do no more than is needed", async () => {
    const [repo, port] = [fixedRepo(), await freePort()];
    const [key, cert] = ["key", "cert"].map((name) => join(repo.outside, name));
    repo.sh(`openssl req -x509 -newkey ed25519 -nodes -keyout ${key} -out ${cert} -subj /CN=localhost 2>&1`);
    const tls = `--tls-port ${port} --tls-key-file ${key} --tls-cert-file ${cert} --tls-auth-clients no`;
    await startRedis({ flags: `${tls} --user ci on >p#ss ~dojo:* +@all -@dangerous`.split(" ") });
    const redis = { url: `rediss://ci:p%23ss@localhost:${port}/3` };
    expect((await remoteTrial(repo, redis, TEST)).error.hint).toContain("NODE_EXTRA_CA_CERTS");
    const env = { NODE_EXTRA_CA_CERTS: cert };
    await startWorker(redis, "north", ["--no-sandbox"], env);
    expect(repo.trial("true", remoteFlags(redis), { env })).toMatchObject({ verdict: "unchanged", worker: "north" });
  });

  test("names its host to a TLS server, and is never read from a part of its password", () => {
    const names = ["localhost", "127.0.0.1", "[::1]"].map((host) => parseAddress(`rediss://${host}`).options.tls);
    expect(names).toEqual([{ servername: "localhost" }, {}, {}]);
    expect(() => parseAddress("redis://ci:12#34@localhost")).toThrow("cannot be read");
  });

  test.each([
    ["--cluster-enabled yes --cluster-port PORT", "cluster mode"],
    ["--user default on nopass ~* +@all -@scripting", "run scripts"],
  ])("of a server with %s stops a worker at once", async (flags, expected) => {
    const { url } = await startRedis({ flags: flags.replace("PORT", await freePort()).split(" ") });
    expect(fixedRepo().json(["worker", "--no-sandbox", "--redis", url]).error.hint).toContain(expected);
  });
});

describe("a worker's sandbox", () => {
  test("holds the command, and the install too until its owner lets that out", async () => {
    const redis = await startRedis();
    const repo = makeRepo(null);
    packDep(repo, "1.0.0");
    const tarball = readFileSync(join(repo.root, "packs/dep-1.0.0.tgz"));
    const registry = createServer((_, response) => response.end(tarball)).listen(0, "127.0.0.1");
    onTestFinished(() => registry.close());
    await once(registry, "listening");
    const origin = `http://127.0.0.1:${registry.address().port}`;
    const dependencies = { dep: `${origin}/dep.tgz` };
    const packages = { "": { dependencies }, "node_modules/dep": { version: "1.0.0", resolved: dependencies.dep } };
    repo.commit({ ...BUGGY, "package.json": { dependencies }, "package-lock.json": { lockfileVersion: 3, packages } });
    const mark = join(repo.outside, "mark");
    const command = `touch ${mark}; node -p 'require("dep")'`;
    const env = { npm_config_registry: origin, npm_config_update_notifier: "false" };

    const strict = await startWorker(redis, "strict", [], env);
    const { error } = await remoteTrial(repo.write({ "value.txt": "good\n" }), redis, command);
    expect(error).toMatchObject({ code: "install_failed", hint: expect.stringContaining("--allow-installs") });
    await strict.stop("SIGTERM");

    await startWorker(redis, "lenient", ["--allow-installs"], env);
    expect(await remoteTrial(repo, redis, command)).toMatchObject({ verdict: "unchanged", sandbox: true });
    expect(existsSync(mark)).toBe(false);
  });
});

describe("Dojo refuses", () => {
  test("a missing, unreadable or workerless server, and never prints the password", async () => {
    const redis = await startRedis({ password: PASSWORD });
    const repo = fixedRepo();
    for (const [flags, expected] of [
      [["--remote"], "No Redis server was named"],
      [["--remote", "--redis", `http://:${PASSWORD}@127.0.0.1:${redis.port}`], "cannot be read"],
      [["--remote", "--redis", `redis://:${PASSWORD}@127.0.0.1:${await freePort()}`], "ECONNREFUSED"],
      [["--remote", "--redis", redis.url.replace(PASSWORD, `${PASSWORD}2`)], "WRONGPASS"],
      [remoteFlags(redis), "has no worker"],
      [remoteFlags(redis, "--no-sandbox"), "Only a worker's owner"],
    ]) {
      const { status, stderr } = repo.dojo(["trial", ...repo.trialArgs(TEST, flags)]);
      expect([status, stderr]).toEqual([2, expect.stringContaining(expected)]);
      expect(stderr).not.toContain(PASSWORD);
    }
  });

  test("a trial that could only travel in part", async () => {
    const flags = remoteFlags(await startRedis());
    const repo = fixedRepo({ ".env.test": "A=1\n" });
    const secret = repo.trial("echo swordfish-42", flags, { env: { API_TOKEN: "swordfish-42" } });
    expect(secret.error.message).toBe("The command holds a secret, and secrets do not travel.");
    expect(repo.write({ ".env.test": "A=2\n" }).trial(TEST, flags).error.message).toContain("changes .env.test");
    expect(repo.write({ ".hardknock/config.toml": 'holdout = ["true"]' }).trial(TEST, flags).error.code).toBe(
      "holdout",
    );
  });

  test("what is not a valid message, on both sides", async () => {
    const redis = await startRedis();
    const connection = redis.connect();
    const queue = new Queue(QUEUE, { connection, prefix: PREFIX });
    const repo = fixedRepo();
    await connection.set(KEYS.presence, "a stand-in");
    const commit = repo.sh("git rev-parse HEAD");
    let request = {};
    for (const [message, expected] of [
      [{ kind: "answer", body: { results: [{ id: "x" }] } }, "results.0.id is not valid"],
      [{ kind: "wants", request: "0".repeat(12), objects: [commit] }, "outside the trial's trees"],
    ]) {
      const trial = remoteTrial(repo, redis, TEST);
      await until(async () => (await queue.getWaitingCount()) === 1);
      const [{ data }] = await queue.getWaiting();
      request = decode(await connection.getBuffer(KEYS.request(data.job)));
      await connection.rpush(KEYS.inbox(data.client), encode({ ...message, job: data.job, worker: "stand-in" }));
      expect((await trial).error.message).toContain(expected);
      await queue.drain();
    }
    expect(repo.ask(["log"])).toHaveLength(0);

    await startWorker(redis, "north", ["--no-sandbox"]);
    const ticket = { job: "a".repeat(12), client: "b".repeat(12) };
    for (const [bytes, expected] of [
      [gzipSync("{"), "not compressed JSON"],
      [encode({ ...request, question: { ...request.question, folder: "../up" } }), "question.folder is not valid"],
    ]) {
      await connection.set(KEYS.request(ticket.job), bytes);
      await queue.add("trial", ticket);
      const [, reply] = await connection.blpopBuffer(KEYS.inbox(ticket.client), 60);
      expect(decode(reply).body.failure.message).toContain(expected);
    }
  });
});

test("a remote trial in the background runs on a worker, and its Redis password is not stored", async () => {
  const redis = await startRedis();
  await startWorker(redis, "north", ["--no-sandbox"]);
  const repo = fixedRepo();
  const start = (flags) => repo.json(["trial", "--background", ...flags, "--", "sh test.sh"]);
  expect(start(["--remote", "--redis", "redis://:hunter2hunter2@127.0.0.1:1"]).error.message).toContain("secret");
  const { id } = start(remoteFlags(redis));
  expect(repo.ask(["wait", id])).toMatchObject({ id, verdict: "improved", worker: "north" });
});
