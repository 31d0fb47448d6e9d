import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { plant, storeOf } from "../support/lessons.ts";
import { BUGGY, DOJO, fixedRepo, hasMounts, makeRepo, TEST } from "../support/repo.ts";

/** Mounts a 4 MB disk at `folder`, with what was there, in a namespace that only the returned functions enter. */
async function smallDisk(repo, folder) {
  mkdirSync(folder, { recursive: true });
  const mount =
    'cp -a "$0" "$0.was"; mount -t tmpfs -o size=4m disk "$0"; cp -a "$0.was/." "$0"; rm -r "$0.was"; echo; cat';
  const holder = spawn("unshare", ["-Urm", "sh", "-ec", mount, folder], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => holder.stdin.end());
  await once(holder.stdout, "data");
  const sh = (line, ...args) => {
    const enter = ["-t", `${holder.pid}`, "-U", "-m", "--preserve-credentials", "sh", "-c", `cd "$0"; ${line}`];
    return spawnSync("nsenter", [...enter, repo.root, ...args], { env: repo.env, encoding: "utf8" }).stdout.trim();
  };
  return {
    sh,
    json: (name, ...args) => JSON.parse(sh('"$@"', process.execPath, DOJO, name, "--json", ...args)),
    fill: (leaveKb = 0) =>
      sh(`head -c 5000000 /dev/zero > "$1"; truncate -s -${leaveKb}K "$1"`, join(folder, "filler")),
    free: () => sh('rm "$1"', join(folder, "filler")),
  };
}

const fullAt = (folder) => ({ code: "disk_full", message: expect.stringContaining(`holds ${folder}`) });

describe.runIf(hasMounts)("on a disk that is full or read-only", () => {
  test("a run that fills the cache is no failure of the patch", async () => {
    const repo = fixedRepo();
    const disk = await smallDisk(repo, repo.cache);
    const build = "grep -q bad value.txt || head -c 5000000 /dev/zero > built";
    for (const command of [`${build} 2>/dev/null`, `${build} || { rm built; exit 1; }`])
      expect(disk.json("trial", "--", command).error).toMatchObject(fullAt(repo.cache));
    expect(repo.sh(`"${process.execPath}" "${DOJO}" show --logs`)).not.toContain("No space");
    expect(disk.json("trial", "--", TEST).verdict).toBe("improved");
  });

  test("a cache that is too small is named, and one that is full or read-only is done without", async () => {
    const repo = makeRepo({ ...BUGGY, large: Buffer.alloc(5e6, "x") }).write({ other: "" });
    const disk = await smallDisk(repo, repo.cache);
    expect(disk.json("trial", "--", "true").error).toMatchObject(fullAt(repo.cache));
    disk.fill();
    expect(disk.json("trial", "--", "true").verdict).toBe("unchanged");
    disk.free();
    for (const mount of ['mount --bind -o ro "$1"/*/ "$1"/*/', 'mount -o remount,bind,ro "$1"']) {
      expect(disk.sh(`${mount} && echo done`, repo.cache)).toBe("done");
      expect(disk.json("trial", "--", "true").verdict).toBe("unchanged");
    }
  });

  test("the store keeps what it held, and a trial says that it was not recorded", async () => {
    const repo = fixedRepo();
    const home = join(repo.root, ".git/hardknock");
    const { id } = repo.trial("true");
    const disk = await smallDisk(repo, home);
    disk.fill(200);
    const noisy = "head -c 150000 /dev/urandom | od -An -tx8";
    expect(disk.json("trial", "--", noisy).error).toMatchObject(fullAt(home));
    disk.fill();
    expect(disk.json("trial", "--", "true")).toMatchObject({ verdict: "unchanged", recorded: false });
    expect(disk.json("apply", id).error).toMatchObject(fullAt(home));
    disk.free();
    expect(disk.json("show", id).verdict).toBe("unchanged");
  });

  test.each(["the main checkout", "a linked worktree"])("apply and context change nothing in %s", async (kind) => {
    const main = makeRepo({ "AGENTS.md": "# Mine\n", "z/AGENTS.md": "Mine.\n".repeat(120_000), a: "old", gone: "" });
    main.sh("git checkout -qb fix");
    main.commit({ a: "new", gone: null, large: Buffer.alloc(1e6, "x") }).sh("git checkout -q main");
    const { id } = main.trial("true", ["--candidate", "fix"]);
    const store = storeOf(main);
    for (const scope of ["**", "z/**"]) plant(store, { insight: `In ${scope}`, scope: [scope] });
    store.close();
    main.sh("echo filler > .git/info/exclude; git worktree add -q ../linked");
    const repo = kind === "a linked worktree" ? main.at(join(main.outside, "linked")) : main;
    const disk = await smallDisk(repo, repo.root);
    disk.fill(400);
    const state = () => disk.sh("git status --short --ignored");
    const commands = [
      ["apply", id],
      ["context", "--write"],
    ];
    for (const args of commands) {
      expect(disk.json(...args).error).toMatchObject(fullAt(repo.root));
      expect(state()).toBe("!! filler");
    }
    disk.free();
    // What a killed writer leaves where the Git folder is on another disk.
    disk.sh("mkdir .dojo-draft-99999999-x; echo half > .dojo-draft-99999999-x/a");
    for (const args of commands) expect(disk.json(...args).error).toBeUndefined();
    expect(state()).toMatch(/^M AGENTS.md\n M a\n D gone\n M z\/AGENTS.md\n/);
    expect(state()).not.toContain("draft");
  });
});
