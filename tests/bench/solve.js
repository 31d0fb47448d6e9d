// Times what Dojo adds to a tool call over 500 turns, sandboxed, against a model that answers at once.
// A turn is timed at the model's end, from one answer to the next request, so nothing of Dojo's is left out.
import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { DOJO, env, median, scratch, sh, timeMs, write } from "./measure.js";

const TURNS = 500;
const WINDOW = 100;
const CALLS = {
  shell: (turn) => ({ command: `cat src/0/${turn % 100}.js` }),
  read: (turn) => ({ path: `src/0/${turn % 100}.js` }),
  edit: (turn) => ({ path: "src/0/0.js", new_text: `export const turn = ${turn};\n` }),
};

function repositoryOf(files) {
  const root = join(scratch, `${files}`);
  for (let n = 0; n < files; n++) write(root, `src/${Math.floor(n / 100)}/${n % 100}.js`, `export const n = ${n};\n`);
  sh("git init -q; git add .; git -c gc.auto=0 commit -qm one", root);
  return root;
}

async function addedTimesMs(cwd, name) {
  const times = [];
  let [answeredAt, ownMs] = [undefined, 0];
  const server = createServer((request, response) =>
    request.resume().on("end", () => {
      if (answeredAt) times.push(performance.now() - answeredAt - ownMs);
      // The bare command is timed at each turn too, so that a busy machine slows both alike.
      if (name === "shell") ownMs = timeMs(() => spawnSync("/bin/sh", ["-c", CALLS.shell(0).command], { cwd, env }));
      const call = { id: `c${times.length}`, function: { name, arguments: JSON.stringify(CALLS[name](times.length)) } };
      const message = times.length < TURNS ? { tool_calls: [call] } : { content: "Done." };
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ choices: [{ message }], usage: { prompt_tokens: 100, completion_tokens: 10 } }));
      answeredAt = performance.now();
    }),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  const model = ["--model", "instant", "--model-url", `http://127.0.0.1:${server.address().port}`];
  const dojo = (...args) =>
    promisify(execFile)(process.execPath, [DOJO, ...args], { cwd, env, maxBuffer: 2 ** 28 }).catch((ended) => ended);
  const solved = await dojo("solve", name, ...model, "--sandbox", "--turns=1000", "--attempts=1", "--", "true");
  server.close();
  const { steps = [] } = JSON.parse((await dojo("show", "--json")).stdout);
  const worked = steps.filter(({ type, failed }) => type === "tool" && !failed).length;
  if (worked !== TURNS) throw new Error(`${worked} of ${TURNS} calls worked.\n${solved.stdout}${solved.stderr}`);
  return times;
}

for (const files of [100, 30_000]) {
  const cwd = repositoryOf(files);
  for (const name of Object.keys(CALLS)) {
    const added = await addedTimesMs(cwd, name);
    const [first, last, slow] = [
      median(added.slice(0, WINDOW)),
      median(added.slice(-WINDOW)),
      added.toSorted((a, b) => a - b)[0.95 * TURNS],
    ].map((ms) => `${ms.toFixed(1)} ms`);
    console.log(
      `${files} files, ${name}: adds ${first} in the first ${WINDOW} turns, ${last} in the last; p95 ${slow}`,
    );
  }
}
