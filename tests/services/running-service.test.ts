import { PassThrough } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { fetchPath, freePort } from "../../src/services/network.ts";
import { RunningService } from "../../src/services/running-service.ts";
import { commandLine } from "../../src/shell/quote.ts";

const APP = 'let n = 0; const app = http.createServer((_, answer) => answer.end("request " + ++n));';
const LISTEN = 'app.listen(process.env.PORT, "127.0.0.1"';
const BUSY = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700)";

test.each([
  ["says that it is running before it opens its port", `console.log("running"); ${BUSY}; ${LISTEN})`, "running", 1],
  ["opens its port before it has loaded", `${LISTEN}, () => ${BUSY})`, undefined, 1],
  [
    "hangs up on a malformed request",
    `app.on("clientError", (_, socket) => socket.destroy()); ${LISTEN})`,
    undefined,
    2,
  ],
])("a web server that %s is ready only once it answers", async (_, code, ready_line, requests) => {
  const start = commandLine([process.execPath, "-e", APP + code]);
  const running = new RunningService(
    { name: "app", start, ready_line, ready_timeout: 20_000, exports: {}, calm: false },
    await freePort(),
    () => ({ cwd: "/", env: process.env, wrap: (argv) => argv }),
    { speaksHttp: true, output: new PassThrough().resume() },
  );
  onTestFinished(() => running.program.end("SIGKILL", 1000));
  expect(await running.start()).toBe(true);
  expect(await fetchPath(running.port, "/", 500)).toEqual({ status: 200, body: `request ${requests}` });
});
