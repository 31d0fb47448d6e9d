// What a proxy costs while no fault is active. Server, proxy and client are three processes of one real trial.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DOJO, median, scratch, sh, write } from "./measure.js";

const TARGET = { addedMs: 0.3, megabytesPerSecond: 500 };
const PAIRS = 3;

const SERVERS = {
  tcp: `require("net").createServer({ noDelay: true }, (socket) =>
    socket.on("data", (asked) => (asked[0] === 0 ? socket.write(asked) : flood(socket))),
  ).listen(process.env.PORT, "127.0.0.1");`,
  http: `require("http").createServer((request, response) =>
    request.url === "/" ? response.end("a") : flood(response),
  ).listen(process.env.PORT, "127.0.0.1");`,
};
const FLOOD = `
  const block = Buffer.alloc(1e6, 1);
  async function flood(stream) {
    for (let n = 0; n < 1000; n++) if (!stream.write(block)) await require("events").once(stream, "drain");
    stream.end();
  }`;
const CLIENTS = {
  tcp: `function open(port) {
    const socket = require("net").connect({ port, host: "127.0.0.1", noDelay: true });
    return { ping: () => socket.write(Buffer.of(0)) && once(socket, "data"), download: () => socket.write("all") && socket };
  }`,
  http: `function open(port) {
    const get = async (path) => (await once(require("http").get({ port, host: "127.0.0.1", path }), "response"))[0];
    return { ping: async () => once((await get("/")).resume(), "end"), download: () => get("/all") };
  }`,
};
const MEASURE = `
  const { once } = require("events");
  async function measure(port) {
    const { ping, download } = open(port);
    const times = [];
    for (let n = 0; n < 5000; n++) {
      const startedAt = performance.now();
      await ping();
      times.push(performance.now() - startedAt);
    }
    let bytes = 0;
    const startedAt = performance.now();
    await once((await download()).on("data", (chunk) => (bytes += chunk.length)), "end");
    if (bytes !== 1e9) throw new Error("Bytes were lost.");
    return { tripMs: times.sort((a, b) => a - b)[2500], rate: bytes / 1000 / (performance.now() - startedAt) };
  }
  (async () => {
    const [own, proxy] = [process.env.API_PORT, new URL(process.env.API_URL).port];
    if (own === proxy) return;
    const line = JSON.stringify({ direct: await measure(own), proxied: await measure(proxy) });
    require("fs").appendFileSync(process.env.FIGURES, line + "\\n");
    process.exit();
  })();`;

function runsThrough(protocol, fixture) {
  const [root, figures] = [join(scratch, protocol), join(scratch, `${protocol}.jsonl`)];
  mkdirSync(root);
  write(root, "server.js", SERVERS[protocol] + FLOOD);
  write(root, "client.js", CLIENTS[protocol] + MEASURE);
  write(root, ".hardknock/chaos/api.toml", '[[service]]\nname = "api"\nstart = "node server.js"\n');
  sh("git init -q; git add -A; git commit -qm start; touch change", root);
  // No fault fires, so the verdict is inconclusive.
  const trial = `trial --chaos api --chaos ${fixture}:env=API_URL,first=0 --repeat ${PAIRS} -- node client.js`;
  sh(`node "${DOJO}" ${trial} >/dev/null || [ $? = 3 ]`, root, { FIGURES: figures });
  return readFileSync(figures, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

for (const [protocol, fixture] of [
  ["tcp", "tcp-reset"],
  ["http", "http-errors"],
]) {
  const runs = runsThrough(protocol, fixture);
  const addedMs = median(runs.map(({ direct, proxied }) => proxied.tripMs - direct.tripMs));
  const [direct, proxied] = ["direct", "proxied"].map((way) => Math.round(median(runs.map((run) => run[way].rate))));
  console.log(
    `${protocol} proxy: adds ${addedMs.toFixed(3)} ms a round trip (target ${TARGET.addedMs}), ` +
      `carries ${proxied} MB/s (target ${TARGET.megabytesPerSecond}; direct ${direct}), median of ${runs.length} runs`,
  );
}
