// Times lessons at scale: retrieval and promotion in process, the reading commands against bare Node, and sync against bare Git.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openInterfaces, shell, stopwatch } from "./interfaces.js";
import { DOJO, env, importSource, median, timeMs, scratch as top } from "./measure.js";

const LESSONS = Number(process.argv[2] ?? 10_000);
const RUNS = LESSONS * 10;
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd: join(top, cwd), env, encoding: "utf8", maxBuffer: 2 ** 28, stdio: "pipe" });
const dojo = (cwd, ...args) => run(cwd, process.execPath, DOJO, ...args);
const report = (name, ms, note = "") => console.log(`${name.padEnd(38)}${ms.toFixed(1).padStart(8)} ms  ${note}`);

const { record, encodeRecord, signatureOf, openStore, recordsOf, contraryTo, withinTokens, lessonsInScope } =
  await importSource(
    ...["lesson/record-index", "lesson/encode-record", "lesson/signature", "lesson/status", "lesson/retrieval"],
    ...["store/open", "store/records", "app/choose-lessons"],
  );

mkdirSync(join(top, "a"));
writeFileSync(join(top, "a/m.sh"), '[ "$1" ] && touch done\n');
writeFileSync(join(top, "a/package.json"), "{}\n");
run(
  "a",
  "sh",
  "-ec",
  "git init -q; git add .; git commit -qm one; git clone -q --bare . ../remote; git remote add origin ../remote; git clone -q ../remote ../b",
);
const real = JSON.parse(
  dojo(
    "a",
    "lesson",
    "add",
    "Real",
    "--avoid",
    "npm --version; sh m.sh",
    "--prefer",
    "sh m.sh x",
    "--check",
    "test -f done",
    "--no-sandbox",
    "--json",
  ),
);
const store = openStore(join(top, "a/.git/hardknock/store.db"));
const [claim, proposal, evidence] = ["claim", "proposal", "evidence"].map(
  (kind) => recordsOf(store, real.id).find(({ body }) => body.kind === kind).body,
);

const word = (n) => ((n * 2654435761) % 46656).toString(36).replace(/\d/g, (digit) => "aeiouyrstl"[digit]);
const errorOf = (n) => `Error: cannot ${word(n)} the ${word(n + 1)} of module ${word(n + 2)}`;
const scopeOf = (n) =>
  [
    "**",
    `**/*.${word(n)}`,
    `pkg${n % 100}/**`,
    `pkg${n % 100}/src/dir${n % 37}/**`,
    `pkg${n % 100}/src/dir${n % 37}/${word(n)}.js`,
  ][n % 5];
function lessonRecords(n, outcome = "proven") {
  const body = {
    ...claim,
    insight: `Use ${word(n)} when the ${word(n + 7)} of a module fails to build, since ${word(n + 9)} holds lock ${n}`,
    scope: [scopeOf(n)],
  };
  const lesson = encodeRecord(body).id;
  return [
    body,
    { ...proposal, lesson },
    { ...evidence, lesson, outcome, confidence: 0.95 + (n % 40) / 1000, signature: signatureOf([errorOf(n)]) },
  ];
}
record(store, Array.from({ length: LESSONS }, (_, n) => lessonRecords(n)).flat());
store.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${RUNS / 18})
    INSERT INTO trials SELECT NULL, printf('%012x', i), started_at, first_pair, question, environments FROM n, trials WHERE number = 1;
  INSERT INTO results SELECT id, verdict, result FROM trials, results WHERE number > 1;
  INSERT INTO runs SELECT NULL, id, pair, pair_seed, cell, scope, exit_code, timed_out, passed, duration_ms, log_digest FROM trials, runs WHERE trials.number > 1`);
console.log(`${LESSONS} lessons, ${store.prepare("SELECT count(*) FROM runs").pluck().get()} runs`);

for (const [name, target] of [
  ["a file", (n) => ({ path: `pkg${n}/src/dir${n % 37}/index.js`, isFolder: false })],
  ["a folder", (n) => ({ path: `pkg${n}`, isFolder: true })],
  ["the root", () => ({ path: "", isFolder: true })],
]) {
  const times = [];
  for (let n = 0; n < 51; n++) {
    const start = performance.now();
    await withinTokens(store, join(top, "a"), lessonsInScope(store, [target(n)]), 1000);
    times.push(performance.now() - start);
  }
  report(`retrieval for ${name}, in process`, median(times));
}
let next = LESSONS;
let candidate;
const propose = () => {
  const bodies = lessonRecords(next++);
  record(store, bodies.slice(0, 2));
  candidate = bodies[2];
};
const promote = () =>
  record(store, [{ ...candidate, supersedes: contraryTo("proven", recordsOf(store, candidate.lesson)) }]);
const promotions = Array.from({ length: 51 }, () => {
  propose();
  return timeMs(promote);
});
report("promotion, in process", median(promotions));

const interfaces = await openInterfaces(join(top, "a"));
const { times: calls, time } = stopwatch();
const label = real.id.slice(0, 12);
for (let round = 0; round < 7; round++) {
  await time("bare Node", () => run("a", process.execPath, "-e", "0"));
  for (const args of [
    ["context"],
    ["context", "pkg7/src/dir7/a.js"],
    ["lesson", "search", errorOf(7)],
    ["lesson", "search", "module fails"],
    ["lesson", "search", "Error: module lock is gone for good"],
    ["lesson", "list"],
    ["lesson", "list", "-n", "20"],
    ["lesson", "list", "--status", "stale"],
    ["lesson", "show", label],
    ["why", label],
    ["report", label, "--output", join(top, "report.html")],
    ["reflex", "list"],
    ["reflex", "test", "npm test"],
    ["guard", "npm test"],
    ["log"],
    ["doctor"],
    ["gc", "--dry-run"],
  ])
    await time(`dojo ${args.join(" ")}`.slice(0, 37), () => interfaces.dojo(args));
  await time("hook: start", () => interfaces.hook(`${round}`, "SessionStart"));
  await time("hook: everyday command", () => interfaces.hook(`${round}`, "PreToolUse", shell("npm test")));
  const failure = { ...shell("npm test"), error: `Exit code 1\n${errorOf(7)}` };
  await time("hook: a failed command", () => interfaces.hook(`${round}`, "PostToolUseFailure", failure));
  await time("MCP: lessons for a path", () => interfaces.tool("lessons", { path: "pkg7/src/dir7/a.js" }));
  await time("MCP: lessons for an error", () => interfaces.tool("lessons", { error: errorOf(7) }));
  for (const path of ["overview", "lessons", "lessons?q=module", `lessons/${label}`, "context", "reflexes", "trials"])
    await time(`Bridge: ${path}`, () => interfaces.get(path));
}
await interfaces.stop();
for (const [name, times] of Object.entries(calls)) report(name, median(times), `first: ${times[0].toFixed(0)} ms`);
report(
  "dojo context --write",
  timeMs(() => dojo("a", "context", "--write")),
);
report(
  "first sync, sending",
  timeMs(() => dojo("a", "sync")),
);
report(
  "first sync, receiving",
  timeMs(() => dojo("b", "sync")),
);

const REF = "refs/hardknock/bare";
run("a", "git", "push", "-q", "origin", `refs/hardknock/lessons:${REF}`);
let commit;
const times = Array.from({ length: 11 }, () => {
  propose();
  promote();
  const sync = timeMs(() => dojo("a", "sync"));
  // The same change again under another name, as objects that the remote lacks.
  const files = lessonRecords(next++)
    .map(encodeRecord)
    .map(({ id, text }) => `M 100644 inline records/${id.slice(0, 2)}/${id}.json\ndata ${text.length}\n${text}`);
  const input = `commit ${REF}\nmark :1\ncommitter a <a@localhost> 0 +0000\ndata 0\nfrom ${commit ?? run("remote", "git", "rev-parse", REF).trim()}\n${files.join("\n")}\nget-mark :1\n`;
  commit = execFileSync("git", ["fast-import", "--quiet", "--force"], {
    cwd: join(top, "a"),
    env,
    input,
    encoding: "utf8",
  }).trim();
  const git = timeMs(() => [
    run("a", "git", "fetch", "origin", `+${REF}:${REF}-seen`),
    run("a", "git", "push", "origin", `${commit}:${REF}`),
  ]);
  return { sync, git };
});
const [sync, git] = ["sync", "git"].map((name) => median(times.map((each) => each[name])));
report("bare git fetch and git push", git);
report("one-lesson sync", sync, `${(sync / git).toFixed(1)}x`);
store.close();
