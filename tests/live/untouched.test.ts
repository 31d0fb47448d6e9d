import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { packDep } from "../support/packages.ts";
import { uniqueSleep } from "../support/processes.ts";
import { DOJO, fixedRepo, TEST, TIERS } from "../support/repo.ts";

/** Has every kind of state that a trial could disturb. */
function busyRepo(tier, extra = {}) {
  const repo = fixedRepo({ ".gitignore": "node_modules\n.env\n", "staged.txt": "1\n", ...extra }, { tier });
  repo.sh(
    "git stash -q; git stash apply -q; git tag v1; git branch other; git config core.splitIndex true; git config core.untrackedCache true",
  );
  const hook = '#!/bin/sh\ntouch "$OUTSIDE/hook-fired"\n';
  repo
    .write({ "staged.txt": "2\n", "untracked.txt": "", ".env": "A=1\n", "node_modules/dep/index.js": "1\n" })
    .sh("git add staged.txt");
  const hooks = ["post-checkout", "post-index-change", "reference-transaction", "pre-commit"];
  return repo.write(Object.fromEntries(hooks.map((name) => [`.git/hooks/${name}`, hook])));
}

test("no hook or file watcher of the user's global settings runs, in Dojo's Git calls or in the command's", () => {
  const repo = fixedRepo();
  const hook = join(repo.outside, "hooks/post-index-change");
  repo.write({ "../hooks/post-index-change": '#!/bin/sh\ntouch "$OUTSIDE/hook-fired"\n' });
  const settings = [
    `core.hooksPath ${repo.outside}/hooks`,
    `core.fsmonitor ${hook}`,
    `hook.mine.command ${hook}`,
    "hook.mine.event post-index-change",
  ];
  for (const setting of settings) repo.sh(`git config --global ${setting}`);
  const installs = 'touch "$(git rev-parse --git-path hooks)/pre-push"';
  expect(repo.trial(`git status && git rm -q --cached test.sh && ${installs} && ${TEST}`).verdict).toBe("improved");
  expect(["hook-fired", "hooks/pre-push"].filter((path) => existsSync(join(repo.outside, path)))).toEqual([]);
});

describe.each(TIERS)("the checkout is byte-identical, %s", (tier) => {
  test.each([
    ["does nothing more", "true"],
    ["stashes", "echo x >> staged.txt && git stash -q && git stash drop -q && git stash clear"],
    [
      "commits, tags and configures",
      "git commit -q --allow-empty -m x && git tag v2 && git branch -qD other && git config a.b c && git gc -q --prune=now",
    ],
    ["installs a hook", 'echo x > "$(git rev-parse --git-path hooks)/pre-push"'],
    [
      "writes into node_modules",
      "grep -qx 1 node_modules/dep/index.js && echo 2 > node_modules/dep/index.js && mkdir node_modules/new",
    ],
    ["edits .env", "grep -qx A=1 .env && echo B=2 > .env"],
  ])("when the command %s", (_, command) => {
    const repo = busyRepo(tier);
    const before = repo.state();
    expect(repo.trial(`${command} && ${TEST}`)).toMatchObject({ verdict: "improved", isolation: tier, notices: [] });
    expect(repo.state()).toEqual(before);
    expect(existsSync(join(repo.outside, "hook-fired"))).toBe(false);
  });

  test.each(["npm ci", "npm install"])("when the command runs %s", (install) => {
    const repo = fixedRepo({ ".gitignore": "node_modules\n" }, { tier });
    repo.write({ "package.json": { dependencies: { dep: packDep(repo, "1.0.0") } } });
    repo.sh("npm install; git add package*.json packs; git commit -qm dep");
    const before = repo.write({ "node_modules/dep/mine.txt": "" }).state();
    expect(repo.trial(`${install} && node -e 'require("dep")' && ${TEST}`).verdict).toBe("improved");
    expect(repo.state()).toEqual(before);
  });

  test("when a run leaves links to the checkout where its folders were", () => {
    const repo = busyRepo("portable", { "src/deep/a.txt": "a\n" });
    const before = repo.write({ "src/deep/mine.txt": "" }).state();
    repo.env.VICTIM = Buffer.from(repo.root).toString("hex");
    const link = (path) =>
      `rm -rf ${path} && ln -s "$(node -p 'String(Buffer.from(process.env.VICTIM, "hex"))')/${path}" ${path}`;
    const command = `test ! -L src && test ! -L node_modules && ${link("src")} && ${link("node_modules")} && ${TEST}`;
    expect(repo.trial(command).verdict).toBe("improved");
    repo.tier = tier;
    expect(repo.trial(`test ! -L src && test ! -L node_modules && ${TEST}`)).toMatchObject({
      verdict: "improved",
      isolation: tier,
    });
    expect(repo.state()).toEqual(before);
  });

  test.each(["git commit -qam fix", "git commit -qm fix value.txt"])(
    "when a pre-commit hook calls dojo during `%s`",
    (commit) => {
      const main = fixedRepo({}, { tier });
      main.sh("git worktree add -q ../linked");
      const args = main.trialArgs(`'echo x >> value.txt && git stash -q && ${TEST}'`).join(" ");
      main.write({
        ".git/hooks/pre-commit": `#!/bin/sh\n"${process.execPath}" "${DOJO}" trial --require improved ${args}\n`,
      });
      for (const repo of [main, main.at(join(main.outside, "linked")).write({ "value.txt": "good\n" })]) {
        repo.sh(commit);
        expect(repo.sh("git show HEAD:value.txt; git status --short; git stash list; git config core.bare")).toBe(
          "good\nfalse",
        );
      }
      expect(main.json(["log"]).map(({ verdict }) => verdict)).toEqual(["improved", "improved"]);
    },
  );

  test("after kill -9 at any moment, and the next trial works", async () => {
    const many = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`src/${n % 10}/${n}`, `${n}`]));
    const repo = busyRepo(tier, many);
    const before = repo.state();
    const startedAt = Date.now();
    repo.trial(TEST);
    const wholeMs = Date.now() - startedAt;
    for (let step = 1; step <= 12; step++) {
      if (step % 3 === 0) repo.sh(`chmod -Rf u+rwx "${repo.cache}" || :; rm -rf "${repo.cache}" .git/hardknock`);
      const { child, done } = repo.start(`echo x > node_modules/dep/index.js; rm -r src/1; ${TEST} # ${step}`);
      await sleep((wholeMs * step) / 14);
      if (child.exitCode === null) process.kill(step % 2 === 0 ? child.pid : -child.pid, "SIGKILL");
      await done;
      expect(repo.trial(`grep -qx 1 node_modules/dep/index.js && test -f src/1/1 && ${TEST}`).verdict).toBe("improved");
    }
    expect(repo.state()).toEqual(before);
  });
});

describe.each(TIERS)("no process outlives a trial, %s", (tier) => {
  const daemon = (line) =>
    `node -e 'require("child_process").spawn("sleep", ["${line.slice(6)}"], { detached: true, stdio: "inherit" }).unref()'`;

  test("that ends normally", () => {
    const { line, count } = uniqueSleep();
    const repo = fixedRepo({}, { tier });
    expect(repo.trial(`${daemon(line)}; env -i /bin/${line} & true`).verdict).toBe("unchanged");
    expect(count()).toBe(0);
  });

  test.each([
    ["SIGINT", 130],
    ["SIGTERM", 130],
    ["SIGKILL", null],
  ])("that gets %s", async (signal, status) => {
    const { line, count } = uniqueSleep();
    const repo = fixedRepo({}, { tier });
    const { child, done } = repo.start(`trap '' TERM INT; ${daemon(line)}; ${line}`);
    await expect.poll(count, { timeout: 30_000 }).toBe(2);
    process.kill(-child.pid, signal);
    expect((await done).status).toBe(status);
    await expect.poll(count, { timeout: 10_000 }).toBe(0);
    expect(repo.json(["log"])[0].verdict).toBeNull();
    expect(repo.dojo(["show"]).stdout).toContain("unfinished");
  });
});
