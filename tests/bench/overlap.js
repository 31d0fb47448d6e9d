// Counts wrong answers when the two arms of a pair run side by side, for a suite that serves on a fixed port.
import { exec } from "node:child_process";
import { join } from "node:path";
import { scratch, write } from "./measure.js";

const ROUNDS = 20;
const PORT = 47_611;

for (const [arm, value] of [
  ["baseline", "good"],
  ["candidate", "bad"],
]) {
  write(
    scratch,
    `${arm}/server.cjs`,
    `require("http").createServer((_, reply) => reply.end("${value}")).listen(${PORT}, "127.0.0.1");`,
  );
  write(
    scratch,
    `${arm}/client.cjs`,
    `fetch("http://127.0.0.1:${PORT}").then((r) => r.text()).then((t) => process.exit(t === "good" ? 0 : 1));`,
  );
}

const SUITE =
  "node server.cjs 2>/dev/null & sleep 0.5; node client.cjs; status=$?; sleep 0.3; kill $! 2>/dev/null; exit $status";
const passes = (arm) => new Promise((resolve) => exec(SUITE, { cwd: join(scratch, arm) }, (error) => resolve(!error)));
const ways = {
  "side by side": (order) => Promise.all(order.map(passes)),
  "one at a time": async (order) => [await passes(order[0]), await passes(order[1])],
};

for (const [name, runPair] of Object.entries(ways)) {
  let missed = 0;
  for (let round = 0; round < ROUNDS; round++) {
    if ((await runPair(round % 2 ? ["baseline", "candidate"] : ["candidate", "baseline"])).every(Boolean)) missed++;
  }
  console.log(`${name}: both arms passed, hiding the regression, in ${missed} of ${ROUNDS} pairs`);
}
