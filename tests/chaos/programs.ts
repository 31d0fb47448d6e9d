import { makeRepo } from "../support/repo.ts";

/** One pair with the faults and one without: enough to see who fails, though not to confirm it. */
export const ONE_PAIR = ["--budget", "1ms"];

export const chaosFlags = (...fixtures) => fixtures.flatMap((each) => ["--chaos", each]);
export const ownFixture = (name, text) => ({ [`.hardknock/chaos/${name}.toml`]: text });

/** A repository whose `file` is fragile, and sturdy in the working tree. */
export function drafts(file, fragile, sturdy, files = {}, options = {}) {
  return makeRepo({ ...files, [file]: fragile }, options).write({ [file]: sturdy });
}

export const runsOf = (repo, id) => repo.json(["show", id, "--logs"]).runs;

/** A fixture `api` whose service answers with 2,000 bytes. */
export const API = {
  "api.js": 'require("http").createServer((_, r) => r.end("x".repeat(2000))).listen(process.env.PORT, "127.0.0.1");',
  ...ownFixture("api", '[[service]]\nname = "api"\nstart = "exec node api.js"\ncalm = true\n'),
};

/** A program that must get that whole answer. */
export function client({ tries = 1, patienceMs = 20_000, calls = 1, renews = false } = {}) {
  return `
let token = 0;
const ask = () => new Promise((resolve) => {
  const options = { agent: false, headers: { authorization: "t" + token }, signal: AbortSignal.timeout(${patienceMs}) };
  require("http").get(process.env.API_URL, options, (answer) => {
    let size = 0;
    if (${renews} && answer.statusCode === 401) token++;
    answer.on("data", (chunk) => { size += chunk.length; }).on("error", () => {});
    answer.on("close", () => resolve(answer.statusCode === 200 && size === 2000));
  }).on("error", () => resolve(false));
});
(async () => {
  for (let call = 0; call < ${calls}; call++) for (let n = 1; !(await ask()); n++) if (n === ${tries}) process.exit(1);
})();
`;
}

/** A repository with `fetch-data` on its PATH, which prints "data". */
export function withTool(repo) {
  repo.sh(
    'mkdir "$OUTSIDE/bin"; cd "$OUTSIDE/bin"; printf "#!/bin/sh\\necho data\\n" >fetch-data; chmod +x fetch-data',
  );
  repo.env.PATH = `${repo.outside}/bin:${repo.env.PATH}`;
  return repo;
}

export const retrying = (tries) => `for n in $(seq ${tries}); do fetch-data >out && exit; done; exit 1\n`;
