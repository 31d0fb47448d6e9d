// Times each command that reads the checkout, as the repository and the change grow, against the floor: bare Node and one `git status`.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { openInterfaces, shell, stopwatch } from "./interfaces.js";
import { DOJO, env, median, scratch, sh } from "./measure.js";

const ROUNDS = 3;
const CASES = (process.argv.length > 2 ? process.argv.slice(2) : ["200:1", "30000:5000", "300000:1"]).map((each) =>
  each.split(/[:,]/).map(Number),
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

async function measure(cwd, changed) {
  const { dojo, hook, tool, get, stop } = await openInterfaces(cwd);
  const { times, time } = stopwatch();
  const command = (line, ...more) => time(line, () => dojo([...line.split(" "), ...more]));
  for (let round = -2; round < ROUNDS; round++) {
    const event = (name, ...rest) => time(`hook: ${name}`, () => hook(`${changed} ${round}`, ...rest));
    await event("start", "SessionStart");
    for (let n = 0; n < changed; n++) appendFileSync(join(cwd, pathOf(n)), `// round ${round}\n`);
    sh("sync", cwd);
    await time("floor", () =>
      sh(`"${process.execPath}" -e 0; git --no-optional-locks status --porcelain >/dev/null`, cwd),
    );
    await event("everyday command", "PreToolUse", shell("npm test"));
    await event("git reset --hard", "PreToolUse", shell("git reset --hard"));
    await event("stop", "Stop");
    await command("trial", "--", "true");
    for (const line of ["show", "show --diff", "log", "jobs", "replay", "context --write", "doctor", "gc --dry-run"])
      await command(line);
    await command("report", "--output", join(scratch, "report.html"));
    await command("guard", "npm test");
    await command("connect claude --dry-run");
    await command("chaos list");
    await time("MCP: sandboxed trial", () => tool("run_trial", { task: "time it" }));
    await time("MCP: lessons", () => tool("lessons", { path: pathOf(0) }));
    await time("MCP: check a command", () => tool("check_command", { command: "npm test" }));
    const [{ id }] = await time("Bridge: trials", () => get("trials"));
    await time("Bridge: a trial", () => get(`trials/${id}`));
    await time("trial --background, wait", () => [dojo(["trial", "--background", "--", "true"]), dojo(["wait"])]);
    await time("trial of a fix", () => dojo(["trial", "--require", "improved", "--", `grep -q round ${pathOf(0)}`]));
    await command("reduce");
    await time("trial --chaos", () => dojo(["trial", "--chaos", "set-env:name=A,value=b", "--", "true"]));
    sh("git checkout -q .", cwd);
    await command("apply");
    sh("git checkout -q .; sleep 1; git status -s", cwd);
  }
  await stop();
  // The first two rounds fill the pool.
  return Object.entries(times).map(([name, each]) => [name, median(each.slice(-ROUNDS)), each[0]]);
}

for (const [files, ...changes] of CASES) {
  const root = makeRepository(files);
  sh(`"${process.execPath}" "${DOJO}" init -- true; git add -A; git -c gc.auto=0 commit -qm settings`, root);
  for (const changed of changes) {
    const rows = await measure(root, changed);
    const [, floor] = rows.find(([name]) => name === "floor");
    console.log(`\n${files} tracked files, ${changed} changed`);
    for (const [name, ms, first] of rows.toSorted(([, a], [, b]) => b - a))
      console.log(
        `${name.padEnd(26)}${ms.toFixed(0).padStart(7)} ms ${(ms / floor).toFixed(1).padStart(6)}x   first: ${first.toFixed(0)} ms`,
      );
  }
}
