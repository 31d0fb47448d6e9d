// How much sooner 4 workers judge 16 candidates than 1, with a suite that mostly waits.
// Usage: node tests/bench/workers.js [SECONDS THAT ONE RUN WAITS] [ROUNDS]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync } from "node:fs";
import { createServer } from "node:net";
import { loadavg } from "node:os";
import { join } from "node:path";
import { DOJO, env, scratch, sh, write } from "./measure.js";

const [waitS = 1, rounds = 1] = process.argv.slice(2).map(Number);
const CANDIDATES = 16;

const children = new Set();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

/** Resolves once the process has printed a word. */
async function start(program, args, word, options = {}) {
  const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "inherit"], ...options });
  children.add(child);
  await new Promise((resolve, reject) => {
    child.stdout.on("data", (chunk) => String(chunk).includes(word) && resolve());
    child.on("error", reject).on("close", () => reject(new Error(`${program} ended early`)));
  });
  return child;
}

async function stop(child) {
  child.kill();
  await once(child, "close");
  children.delete(child);
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Everything starts cold. Every fourth candidate is a fix, so the jobs differ in length. */
async function secondsWith(count) {
  const place = mkdtempSync(join(scratch, "round-"));
  const root = join(place, "project");
  write(root, "value.txt", "bad\n");
  write(root, "test.sh", `sleep ${waitS}; grep -q good value.txt\n`);
  sh("git init -q; git add -A; git commit -qm start", root);
  const flags = Array.from({ length: CANDIDATES }, (_, n) => {
    write(place, `${n}.patch`, `--- a/value.txt\n+++ b/value.txt\n@@ -1 +1 @@\n-bad\n+${n % 4 ? "no" : "good"} ${n}\n`);
    return `--candidate ../${n}.patch`;
  });

  const port = await freePort();
  const url = `redis://127.0.0.1:${port}`;
  const redisArgs = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", place, "--save", ""];
  const redis = await start("redis-server", redisArgs, "Ready to accept");
  const workers = await Promise.all(
    Array.from({ length: count }, (_, n) => {
      const HOME = join(place, `worker-${n}`);
      mkdirSync(HOME);
      return start(process.execPath, [DOJO, "worker", "--redis", url], "takes trials", { env: { ...env, HOME } });
    }),
  );
  const startedAt = performance.now();
  const line = `node "${DOJO}" trial --json --remote --redis ${url} ${flags.join(" ")} -- "sh test.sh" 2>/dev/null`;
  const { candidates } = JSON.parse(sh(line, root));
  const seconds = (performance.now() - startedAt) / 1000;
  await Promise.all(workers.map(stop));
  await stop(redis);
  if (candidates.filter(({ verdict }) => verdict === "improved").length !== CANDIDATES / 4)
    throw new Error("The verdicts are wrong.");
  return seconds;
}

for (let round = 0; round < rounds; round++) {
  const [one, four] = [await secondsWith(1), await secondsWith(4)];
  const ratio = (one / four).toFixed(2);
  console.log(
    `1 worker ${one.toFixed(1)} s, 4 workers ${four.toFixed(1)} s: ${ratio}x (load ${loadavg()[0].toFixed(1)})`,
  );
}
