// Times each command that reads the checkout, as the repository and the change grow, against the floor: bare Node and one `git status`.
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { DOJO, env, median, scratch, sh, timeMs } from "./measure.js";

const ROUNDS = 3;
const CASES = (process.argv.length > 2 ? process.argv.slice(2) : ["200:1", "30000:1,5000", "300000:1,5000"]).map(
  (each) => each.split(/[:,]/).map(Number),
);
const pathOf = (n) => `pkg${n % 60}/src/d${Math.floor(n / 3000)}/f${n}.js`;

function makeRepository(files) {
  const root = join(scratch, `repo-${files}`);
  mkdirSync(root);
  const entries = Array.from(
    { length: files },
    (_, n) => `M 100644 inline ${pathOf(n)}\ndata <<END\nexport const n = ${n};\nEND\n`,
  );
  sh("git init -q -b main", root);
  const input = `commit refs/heads/main\ncommitter bench <bench@localhost> 0 +0000\ndata 0\n${entries.join("")}`;
  execFileSync("git", ["fast-import", "--quiet"], { cwd: root, env, input });
  sh("git reset -q --hard; sleep 1; git status -s", root);
  return root;
}

function measure(cwd, changed) {
  const dojo = (args, input) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, [DOJO, ...args], {
      cwd,
      env,
      input,
      maxBuffer: 2 ** 28,
    });
    if (status > 1) throw new Error(`dojo ${args.join(" ")}: ${stdout}${stderr}`);
  };
  const times = {};
  const time = (name, work) => {
    times[name] = [...(times[name] ?? []), timeMs(work)];
  };
  const command = (...args) => time(args.slice(0, 2).join(" ").replace(/ --$/, ""), () => dojo(args));
  for (let round = -2; round < ROUNDS; round++) {
    const hook = (name, hook_event_name, more) =>
      time(`hook: ${name}`, () =>
        dojo(["hook", "claude"], JSON.stringify({ session_id: `${changed} ${round}`, cwd, hook_event_name, ...more })),
      );
    const shell = (line) => ({ tool_name: "Bash", tool_input: { command: line } });
    hook("start", "SessionStart");
    for (let n = 0; n < changed; n++) appendFileSync(join(cwd, pathOf(n)), `// ${round}\n`);
    sh("sync", cwd);
    time("floor", () => sh(`"${process.execPath}" -e 0; git --no-optional-locks status --porcelain >/dev/null`, cwd));
    hook("everyday command", "PreToolUse", shell("npm test"));
    hook("git reset --hard", "PreToolUse", shell("git reset --hard"));
    hook("stop", "Stop");
    command("trial", "--", "true");
    command("show", "--diff");
    command("log");
    command("replay");
    command("context", "--write");
    command("doctor");
    sh("git checkout -q .", cwd);
    command("apply");
    sh("git checkout -q .; sleep 1; git status -s", cwd);
  }
  // The first two rounds fill the pool.
  return Object.entries(times).map(([name, each]) => [name, median(each.slice(-ROUNDS)), each[0]]);
}

for (const [files, ...changes] of CASES) {
  const root = makeRepository(files);
  sh(`"${process.execPath}" "${DOJO}" init -- true; git add -A; git -c gc.auto=0 commit -qm settings`, root);
  for (const changed of changes) {
    const rows = measure(root, changed);
    const [, floor] = rows.find(([name]) => name === "floor");
    console.log(`\n${files} tracked files, ${changed} changed`);
    for (const [name, ms, first] of rows.toSorted(([, a], [, b]) => b - a))
      console.log(
        `${name.padEnd(26)}${ms.toFixed(0).padStart(7)} ms ${(ms / floor).toFixed(1).padStart(6)}x   first: ${first.toFixed(0)} ms`,
      );
  }
}
