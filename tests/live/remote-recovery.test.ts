import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { KEYS, PREFIX, QUEUE } from "../../src/remote/queue/wire.ts";
import { storeOf } from "../support/lessons.ts";
import { uniqueSleep } from "../support/processes.ts";
import { remoteFlags, remoteTrial, startRedis, startWorker, until } from "../support/redis.ts";
import { fixedRepo, notice, writeFiles } from "../support/repo.ts";

/** Two workers, and a trial whose sixth run, the second of its third pair, waits until it is released. */
async function heldMidPair(redisOptions = {}) {
  const redis = await startRedis(redisOptions);
  const workers = await Promise.all(["north", "south"].map((name) => startWorker(redis, name, ["--no-sandbox"])));
  const repo = fixedRepo();
  const [hold, runs] = [join(repo.outside, "hold"), join(repo.outside, "runs")];
  const sleep = uniqueSleep();
  writeFiles(repo.outside, { hold: "" });
  const wait = `${sleep.line} & while [ -e ${hold} ]; do sleep 0.05; done`;
  const command = `echo $DOJO_SEED >>${runs}; if [ $(wc -l <${runs}) = 6 ]; then ${wait}; fi; sh test.sh`;
  const trial = repo.start(command, remoteFlags(redis));
  await until(() => sleep.count() === 1);
  return {
    ...{ redis, repo, command, trial },
    busy: workers.find((worker) => worker.events("started").length > 0),
    release: () => rmSync(hold),
    runEnds: () => until(() => sleep.count() === 0),
    seedsRun: () => repo.sh(`cat ${runs}`).split("\n").map(Number),
  };
}

/** The result, once it is seen to be the only trial, with each of its six pairs stored once. */
async function countedOnce({ repo, trial }) {
  const result = JSON.parse((await trial.done).stdout);
  expect(result).toMatchObject({ verdict: "improved", pairs: 6 });
  const column = (sql) => storeOf(repo).prepare(sql).pluck().all();
  expect(column("SELECT id FROM trials")).toEqual([result.id]);
  expect(column("SELECT number FROM pairs ORDER BY rowid")).toEqual([0, 1, 2, 3, 4, 5]);
  expect(column("SELECT count(*) FROM runs GROUP BY pair_seed")).toEqual([2, 2, 2, 2, 2, 2]);
  return result;
}

test("a worker that is killed mid-pair loses its job to the other, which starts again from the same seed", async () => {
  const scene = await heldMidPair();
  await scene.busy.stop("SIGKILL");
  expect((await countedOnce(scene)).worker).not.toBe(scene.busy.name);
  const seeds = scene.seedsRun();
  expect(seeds).toHaveLength(18);
  expect(seeds.slice(6, 12)).toEqual(seeds.slice(0, 6));
  await scene.runEnds();
});

test("a worker that is told to stop hands its job over", async () => {
  const scene = await heldMidPair();
  expect(await scene.busy.stop("SIGTERM")).toBe(0);
  expect((await countedOnce(scene)).worker).not.toBe(scene.busy.name);
});

test("a job that Redis forgets in a restart is dropped by its worker and submitted again", async () => {
  const scene = await heldMidPair();
  await scene.redis.restart();
  await countedOnce(scene);
  await scene.runEnds();
  await until(() => scene.busy.events("dropped").length === 1);
});

test("a job whose place in the queue Redis has evicted is submitted again", async () => {
  const redis = await startRedis();
  const connection = redis.connect();
  await connection.set(KEYS.presence, "a busy worker");
  const trial = remoteTrial(fixedRepo(), redis, "true");
  await until(() => connection.del(`${PREFIX}:${QUEUE}:wait`));
  await startWorker(redis, "north", ["--no-sandbox"]);
  expect((await trial).verdict).toBe("unchanged");
});

test("a trial outlasts the restart of a Redis that persists", async () => {
  const scene = await heldMidPair({ persistent: true });
  const restarted = scene.redis.restart();
  scene.release();
  await restarted;
  await countedOnce(scene);
});

test("Ctrl-C ends the worker's run, and the pairs so far count when the question is asked again", async () => {
  const { repo, redis, command, trial, runEnds } = await heldMidPair();
  process.kill(-trial.child.pid, "SIGINT");
  expect((await trial.done).status).toBe(130);
  await runEnds();
  expect(repo.ask(["log"])).toMatchObject([{ verdict: null }]);
  const again = await remoteTrial(repo, redis, command);
  expect(again.verdict).toBe("improved");
  expect(notice(again, "evidence-carried")).toContain("2 earlier pairs");
});
