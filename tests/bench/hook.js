// Times the whole hook process against a peer's, in turns and in a bare environment. It downloads the peer.
import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { DOJO, env, importSource, median, scratch, sh, timeMs, write } from "./measure.js";

const PEER = "cc-safety-net@2.4.5";
const ROUNDS = 61;
const { record, seal, openStore, recordsOf } = await importSource(
  "lesson/ledger",
  "lesson/seal",
  "store/open",
  "store/records",
);

execFileSync("npm", ["install", "--prefix", join(scratch, "peer"), "--ignore-scripts", "--silent", PEER]);
const peer = realpathSync(join(scratch, "peer/node_modules/.bin/cc-safety-net"));

/** A repository with so many proven lessons, each with an armed reflex. */
function repositoryWith(size) {
  const root = join(scratch, `${size}`);
  write(root, "task.sh", '[ "$2" ] && touch done\n');
  write(root, "package.json", "{}\n");
  sh("git init -q; git add .; git commit -qm one", root);
  const dojo = (line) => JSON.parse(sh(`node ${DOJO} ${line} --json`, root));
  const { id } = dojo(
    'lesson add Real --avoid "sh task.sh a" --prefer "sh task.sh a --safe" --check "test -f done" --no-sandbox',
  );
  const store = openStore(join(root, ".git/hardknock/store.db"));
  const [claim, evidence] = ["claim", "evidence"].map(
    (kind) => recordsOf(store, id).find(({ body }) => body.kind === kind).body,
  );
  const bodies = Array.from({ length: size - 1 }, (_, n) => {
    const avoid = [`npm run task${n}`, `make target${n}`, `git fetch remote${n}`, `sh task.sh job${n}`][n % 4];
    const body = {
      ...claim,
      insight: `Lesson ${n}`,
      avoid,
      prefer: `${avoid} --safe`,
      scope: [n % 2 ? "**" : `pkg${n % 100}/**`],
    };
    return [body, { ...evidence, lesson: seal(body).id }];
  });
  record(store, bodies.flat());
  store.close();
  const armed = JSON.parse(
    execFileSync("node", [DOJO, "reflex", "list", "--json"], { cwd: root, env, maxBuffer: 2 ** 28 }),
  ).filter((each) => each.armed);
  if (armed.length !== size) throw new Error(`${armed.length} of ${size} reflexes are armed`);
  return root;
}

const roots = { 1000: repositoryWith(1000), 10000: repositoryWith(10_000) };
const CASES = [
  ["an everyday command", "PreToolUse", "git status && npm test", ""],
  ["a reflex that denies", "PreToolUse", "npm run task8", "deny"],
  ["after a command", "PostToolUse", "git status && npm test", undefined],
];
for (const [name, hook_event_name, command, expected] of CASES) {
  const call = (cwd, ...args) => {
    const input = JSON.stringify({ session_id: "s", hook_event_name, cwd, tool_name: "Bash", tool_input: { command } });
    return () => execFileSync(process.execPath, args, { cwd, env, input, encoding: "utf8" });
  };
  const runs = {
    node: call(roots[1000], "-e", "0"),
    peer: call(roots[1000], peer, "hook", "--claude-code"),
    small: call(roots[1000], DOJO, "hook", "claude"),
    large: call(roots[10000], DOJO, "hook", "claude"),
  };
  if (expected !== undefined && (/"(deny)"/.exec(runs.large())?.[1] ?? "") !== expected)
    throw new Error(`Wrong answer to ${name}`);
  const rounds = Array.from({ length: ROUNDS }, () => Object.values(runs).map(timeMs));
  const [node, theirs, small, large] = [0, 1, 2, 3].map((at) => median(rounds.map((times) => times[at])));
  const ms = (value) => `${value.toFixed(1)} ms`;
  console.log(
    `${name}: ${ms(small)}, ${(small / theirs).toFixed(2)}x the peer's ${ms(theirs)}; at 10,000 reflexes ${ms(large)}; bare Node ${ms(node)}`,
  );
}
