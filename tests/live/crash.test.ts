import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { rmSync, watch } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { plant, storeOf, team } from "../support/lessons.ts";
import { BUGGY, DOJO, fixedRepo, makeRepo, scratchFolder, TEST } from "../support/repo.ts";

const MOMENTS = Number(process.env.DOJO_CRASH_MOMENTS ?? 12);
const SEED = process.env.DOJO_CRASH_SEED ?? "1";

const each = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));
const filesOf = (repo) =>
  Object.fromEntries(
    Object.entries(repo.state()).filter(([path, entry]) => !/\/\.git(?:\/|$)/.test(path) && isFile(entry)),
  );
const isFile = (entry) => (Number.parseInt(entry, 10) & 0o170000) !== 0o040000;

function plantMany(repo, count, word) {
  const store = storeOf(repo);
  const ids = Array.from({ length: count }, (_, n) => plant(store, { insight: `${word} ${n}`, scope: [`p${n}/**`] }));
  store.close();
  return ids;
}

/** Each gives a command, a folder in which its writing shows, and a check of the store after the next command. */
const SCENES = {
  trial() {
    const repo = fixedRepo(each(40, (n) => [`src/${n}`, `${n}`]));
    const earlier = repo.trial(`${TEST} # earlier`).id;
    const check = (next, killed) => {
      const verdicts = new Map(repo.json(["log"]).map(({ id, verdict }) => [id, verdict]));
      for (const id of [earlier, next.id, killed?.id ?? earlier]) expect(verdicts.get(id)).toBe("improved");
    };
    return { repo, args: ["trial", "--json", "--", `sleep 300 & ${TEST}`], busy: ".git/hardknock/tmp", check };
  },
  sync() {
    const { clones, remote } = team(2);
    const [repo, mate] = clones;
    const ids = [...plantMany(repo, 15, "Mine"), ...plantMany(mate, 15, "Theirs")].sort();
    mate.json(["sync"]);
    repo.sh("mkdir .git/refs/hardknock");
    const check = () => {
      expect(
        repo
          .ask(["lesson", "list", "--limit", "99"])
          .map(({ id }) => id)
          .sort(),
      ).toEqual(ids);
      expect(remote.sh("git fsck --no-dangling; git ls-tree -r refs/hardknock/lessons").split("\n")).toHaveLength(
        3 * ids.length,
      );
    };
    return { repo, args: ["sync", "--json"], busy: ".git/refs/hardknock", check };
  },
  "context --write"() {
    const repo = makeRepo({
      "AGENTS.md": "# Mine\n",
      "CLAUDE.md": "# Mine\n",
      ...each(40, (n) => [`p${n}/AGENTS.md`, "Mine.\n".repeat(500)]),
    });
    plantMany(repo, 40, "Lesson");
    return { repo, args: ["context", "--write", "--json"], busy: "" };
  },
  apply() {
    const sources = (word) => each(100, (n) => [`src/${n}`, word.repeat(2000)]);
    const repo = makeRepo({ ...BUGGY, ...sources("old"), "a-file": "", ...each(20, (n) => [`folder${n}/deep/a`, ""]) });
    repo.sh("git checkout -qb fix; rm -r a-file folder*");
    repo.commit({ ...sources("new"), "value.txt": "good\n", "a-file/a": "", ...each(20, (n) => [`folder${n}`, ""]) });
    repo.sh("git checkout -q main");
    const { id } = repo.trial(TEST, ["--candidate", "fix"]);
    return { repo, args: ["apply", id, "--json"], busy: "" };
  },
};

/** Runs the command. `kill` says when, counted from its start or from its first write, and whether its group dies too. */
async function run({ repo, args, busy }, kill = undefined) {
  const watcher = watch(join(repo.root, busy));
  const child = spawn(process.execPath, [DOJO, ...args], {
    cwd: repo.root,
    env: repo.env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const marks = {};
  let timer = null;
  const reach = (mark) => {
    marks[mark] = performance.now();
    if (kill?.from === mark)
      timer = setTimeout(() => process.kill(kill.group ? -child.pid : child.pid, "SIGKILL"), kill.afterMs);
  };
  reach("start");
  watcher.once("change", () => reach("write"));
  const output = child.stdout.toArray();
  const [status, signal] = await once(child, "exit");
  clearTimeout(timer);
  watcher.close();
  const spansMs = { start: performance.now() - marks.start, write: performance.now() - marks.write };
  return { status, signal, spansMs, stdout: (await output).join("") };
}

const survivors = ({ outside }) =>
  spawnSync("sh", ["-c", 'grep -lszx "OUTSIDE=$0" /proc/[0-9]*/environ', outside], { encoding: "utf8" }).stdout;

/** The next command works, or names the lock file that a killed Git has left. */
function recover({ repo, args }) {
  const next = () => repo.json([args[0], ...args.slice(1).filter((word) => word !== "--json")]);
  const first = next();
  const lock = /remove (\S+\.lock)\b/.exec(first.error?.hint)?.[1];
  if (lock === undefined) return first;
  rmSync(lock);
  return next();
}

test.each(Object.keys(SCENES))("kill -9 during `dojo %s` loses nothing and leaves nothing", async (name) => {
  const scene = SCENES[name]();
  const { repo } = scene;
  const saved = join(scratchFolder(), "saved");
  repo.sh(`cp -a "$OUTSIDE" ${saved}`);
  const reset = () => repo.sh(`cd /; rm -rf "$OUTSIDE"; cp -a ${saved} "$OUTSIDE"`);
  const before = filesOf(repo);
  const whole = await run(scene);
  const after = filesOf(repo);
  expect([whole.status, whole.spansMs.write > 0]).toEqual([0, true]);

  const tally = { moments: Math.ceil(MOMENTS / 4), landed: 0, halfDone: 0 };
  for (let n = 0; n < tally.moments; n++) {
    reset();
    const share = createHash("sha1").update(`${SEED} ${name} ${n}`).digest().readUInt16BE() / 2 ** 16;
    const from = n % 3 === 2 ? "start" : "write";
    // The first kill follows the first write at once, so that one lands however the machine's speed varies.
    const kill = { from, afterMs: n === 0 ? 0 : share * whole.spansMs[from], group: n % 2 === 1 };
    const { signal, stdout, spansMs } = await run(scene, kill);
    if (signal === "SIGKILL") tally.landed++;
    else whole.spansMs = spansMs;
    const moment = `moment ${n}: ${JSON.stringify(kill)}`;
    await expect.poll(() => survivors(repo), { timeout: 20_000, message: moment }).toBe("");

    const left = filesOf(repo);
    const paths = Object.keys({ ...before, ...after, ...left });
    expect(
      paths.filter((path) => left[path] !== before[path] && left[path] !== after[path]),
      moment,
    ).toEqual([]);
    if ([before, after].every((state) => paths.some((path) => left[path] !== state[path]))) tally.halfDone++;
    if (stdout !== "") expect(left, moment).toEqual(after);

    const next = recover(scene);
    expect([next.status, next.error], moment).toEqual([0, undefined]);
    expect(filesOf(repo), moment).toEqual(after);
    scene.check?.(next, stdout === "" ? undefined : JSON.parse(stdout));
    expect(storeOf(repo).pragma("integrity_check", { simple: true }), moment).toBe("ok");
  }
  if (process.env.DOJO_CRASH_MOMENTS) console.log(name, tally, whole.spansMs);
  expect(tally.landed).toBeGreaterThan(0);
});
