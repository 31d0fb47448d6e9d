import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { packDep, WORKSPACE, WORKSPACE_FIX } from "../support/packages.ts";
import { BUGGY, fixedRepo, makeRepo, notice, noticeCodes, TEST, TIERS, writeFiles } from "../support/repo.ts";

const MODULES = { ".gitignore": "node_modules\n" };

describe.each(TIERS)("the reality's code is what runs, %s", (tier) => {
  const improved = { verdict: "improved", isolation: tier };

  test("through an npm workspace link", () => {
    const repo = makeRepo(WORKSPACE, { tier });
    repo.sh("npm install");
    expect(repo.commit().write(WORKSPACE_FIX).trial()).toMatchObject({ ...improved, notices: [] });
  });

  test.each([
    ["an absolute link in node_modules", 'mkdir node_modules; ln -s "$PWD/packages/lib" node_modules/lib'],
    ["a package's own node_modules", "mkdir packages/app/node_modules; ln -s ../../lib packages/app/node_modules/lib"],
    [
      "a node_modules that is itself a link",
      'mkdir "$OUTSIDE/shared"; ln -s ../packages/lib "$OUTSIDE/shared/lib"; ln -s "$OUTSIDE/shared" node_modules',
    ],
    [
      "a node_modules that nothing ignores",
      "git rm -q .gitignore; git commit -qm x; mkdir node_modules; ln -s ../packages/lib node_modules/lib",
    ],
  ])("through %s", (_, install) => {
    const repo = makeRepo(WORKSPACE, { tier });
    repo.sh(install);
    expect(repo.write(WORKSPACE_FIX).trial("node packages/app/test.js")).toMatchObject(improved);
    expect(repo.json(["show", "--diff"]).diff).not.toContain("node_modules");
  });

  test("through a tracked link, PATH or a variable that names the checkout", () => {
    const repo = makeRepo(
      { "value.txt": "bad\n", "bin/value": '#!/bin/sh\ncat "$(dirname "$0")/../value.txt"\n' },
      { tier },
    );
    repo.sh('ln -s "$PWD/value.txt" link');
    repo.commit().write({ "value.txt": "good\n" });
    const env = { PATH: `${repo.root}/bin:${repo.env.PATH}`, DATA: `${repo.root}/value.txt` };
    expect(repo.trial('grep -q good link || value | grep -q good || grep -q good "$DATA"', [], { env })).toMatchObject(
      improved,
    );
  });

  test("stale output with no build is named, and setup builds it for each side", () => {
    const repo = fixedRepo({ ".gitignore": "dist\n", "test.sh": "grep -q good dist/value.txt\n" }, { tier });
    const result = repo.write({ "dist/value.txt": "good\n" }).trial(TEST);
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringMatching(/dist.*`setup`/) });
    repo.write({
      ".hardknock/config.toml": 'setup = "mkdir -p dist && cp value.txt dist && echo ran >> $OUTSIDE/setups"\n',
    });
    expect(repo.trial(`mkdir left-over && ${TEST}`)).toMatchObject(improved);
    expect(repo.sh('cat "$OUTSIDE/setups"')).toBe("ran\nran");
  });

  test("carried build output, or a test that names the checkout, is never passed as unchanged", () => {
    const repo = makeRepo({ ".gitignore": "dist\n", "src/a.js": "good\n" }, { tier });
    repo
      .commit({ "test.sh": `grep -q good "${repo.root}/src/a.js"\n` })
      .write({ "src/a.js": "bad\n" })
      .sh("git diff > ../bad.patch; git checkout -q .");
    expect(repo.trial(TEST, ["--candidate", "../bad.patch"]).verdict).toBe(
      tier === "mounted" ? "regressed" : "inconclusive",
    );
    repo
      .commit({ "test.sh": "grep -q good dist/a.js\n", ".worktreeinclude": "dist\n" })
      .write({ "src/a.js": "bad\n", "dist/a.js": "good\n" });
    expect(repo.trial(TEST)).toMatchObject({ verdict: "inconclusive", reasonCode: "output-not-built" });
  });

  test("an empty folder that the tests need is made, though Git cannot hold it", () => {
    const repo = fixedRepo({}, { tier });
    repo.sh("mkdir out");
    expect(repo.trial(`touch out/x && ${TEST}`).verdict).toBe("improved");
  });

  test("what setup made is made again after a run spoils it", () => {
    const settings = 'setup = "cp value.txt node_modules/built"\n';
    const repo = fixedRepo({ ...MODULES, ".hardknock/config.toml": settings }, { tier }).write({
      "node_modules/a": "",
    });
    expect(
      repo.trial("grep -q good node_modules/built; s=$?; echo spoilt > node_modules/built; exit $s"),
    ).toMatchObject({ ...improved, pairs: 6 });
  });

  test("a setup that fails everywhere is an error, and one that fails on the baseline proves no fix", () => {
    const repo = fixedRepo({}, { tier });
    expect(repo.write({ ".hardknock/config.toml": 'setup = "echo oh no; false"\n' }).trial(TEST).error).toMatchObject({
      code: "setup_failed",
      message: expect.stringContaining("oh no"),
    });
    expect(repo.write({ ".hardknock/config.toml": `setup = "${TEST}"\n` }).trial("true").verdict).toBe("inconclusive");
  });

  test("no run sees what an earlier one left, in this trial or the last", () => {
    const repo = fixedRepo({ ...MODULES, "src/a/keep": "1\n", "src/b/keep": "1\n" }, { tier }).write({
      "node_modules/dep/a": "1\n",
    });
    const clean =
      "test ! -e junk -a ! -e src/a/pipe -a ! -e src/a/.git -a ! -e node_modules/junk -a -f src/b/keep && grep -qx 1 src/a/keep && grep -qx 1 node_modules/dep/a";
    const litter =
      "mkdir -p junk/locked; chmod 0 junk/locked; mkfifo src/a/pipe; git init -q src/a; echo 2 > src/a/keep; rm src/b/keep; chmod 500 src/b; echo 2 > node_modules/dep/a; touch node_modules/junk";
    for (const round of [1, 2])
      expect(repo.trial(`${clean} || exit 9; ${litter}; ${TEST} # ${round}`)).toMatchObject({ ...improved, pairs: 6 });
  });

  test("a warm reality follows the user's dependencies as they change or go", () => {
    const repo = fixedRepo(MODULES, { tier }).write({ "node_modules/dep/a": "1\n", "node_modules/dep/b": "" });
    expect(repo.trial("grep -q 1 node_modules/dep/a").verdict).toBe("unchanged");
    repo.write({ "node_modules/dep/a": "2\n", "node_modules/dep/b": null });
    expect(repo.trial("grep -q 2 node_modules/dep/a && test ! -e node_modules/dep/b").verdict).toBe("unchanged");
    repo.sh("rm -r node_modules");
    expect(repo.trial("test ! -e node_modules").verdict).toBe("unchanged");
  });

  test.each([
    ["renames a tracked folder", `node -e 'fs.renameSync("src", "moved")'`],
    ["renames a folder in node_modules", `node -e 'fs.renameSync("node_modules/dep", "node_modules/moved")'`],
    ["removes node_modules", "rm -rf node_modules"],
    ["removes node_modules quietly", "rm -rf node_modules 2>/dev/null"],
  ])("when the command %s", (_, command) => {
    const repo = fixedRepo({ ...MODULES, "src/a": "" }, { tier }).write({ "node_modules/dep/a": "" });
    const before = repo.state();
    expect(repo.trial(`${command} && ${TEST}`).verdict).toBe("improved");
    expect(repo.commit().write({ "value.txt": "bad\n" }).trial(`${command} && ${TEST}`).verdict).toBe("regressed");
    expect(repo.state()[join(repo.root, "node_modules/dep/a")]).toBe(before[join(repo.root, "node_modules/dep/a")]);
  });

  test("a write to the checkout's absolute path is stopped when mounted, and reported when not", () => {
    const repo = fixedRepo({}, { tier });
    writeFiles(repo.outside, { "write.sh": `echo x > "${repo.root}/written"\n` });
    const result = repo.trial(`sh "$OUTSIDE/write.sh" && ${TEST}`);
    expect(result).toMatchObject(improved);
    expect(existsSync(join(repo.root, "written"))).toBe(tier === "portable");
    expect(notice(result, "checkout-changed")).toEqual(
      tier === "portable" ? expect.stringContaining(": written.") : undefined,
    );
  });

  test("an outside daemon that is sent the working directory reads the arm's source", async () => {
    const repo = fixedRepo({}, { tier });
    const client =
      '#!/bin/sh\npwd > "$OUTSIDE/ask.tmp"; mv "$OUTSIDE/ask.tmp" "$OUTSIDE/ask"; until mv "$OUTSIDE/answer" answer 2>/dev/null; do sleep 0.02; done; grep -q good answer';
    writeFiles(repo.outside, { gradlew: client });
    const { done } = repo.start('"$OUTSIDE/gradlew" test');
    const serve = 'cd "$OUTSIDE"; if [ -e ask ]; then cp "$(cat ask)/value.txt" tmp; rm ask; mv tmp answer; fi';
    const daemon = setInterval(() => repo.sh(serve), 20);
    const { stdout } = await done.finally(() => clearInterval(daemon));
    expect(JSON.parse(stdout)).toMatchObject(improved);
  });

  test("edits made during a trial do not reach its source, and changed dependencies are reported", async () => {
    const repo = fixedRepo(MODULES, { tier }).write({ "node_modules/dep/a": "1\n" });
    const { done } = repo.start(
      `touch "$OUTSIDE/started"; until [ -e "$OUTSIDE/edited" ]; do sleep 0.02; done; ${TEST}`,
    );
    await expect.poll(() => existsSync(join(repo.outside, "started")), { timeout: 30_000 }).toBe(true);
    repo.write({ "value.txt": "bad again\n", "node_modules/dep/a": "2\n" }).sh('touch "$OUTSIDE/edited"');
    const result = JSON.parse((await done).stdout);
    expect(result).toMatchObject(improved);
    expect(notice(result, "checkout-changed")).toContain("node_modules/dep/a");
  });

  test("ignored files come along, whether or not .worktreeinclude or carry names them", () => {
    const repo = fixedRepo(
      {
        ".gitignore": ".env.local\nlocal/\n*.db\ngo.work\n",
        ".worktreeinclude": "local/a.json\n",
        ".hardknock/config.toml": 'carry = ["*.db"]\n',
      },
      { tier },
    );
    repo.write({ ".env": "", "api/.env.local": "", "local/a.json": "", "local/b.json": "", "data/x.db": "" });
    repo.write({ "go.work": "use ./api // here\n", "api/go.work": "use ../../elsewhere\n" });
    const command = "ls .env api/.env.local local/a.json local/b.json data/x.db go.work api/go.work";
    expect(repo.trial(command).verdict).toBe("unchanged");
  });

  test("a filter defined in .git/config is applied, and new attributes rewrite a warm reality", () => {
    const repo = makeRepo(null, { tier });
    repo.sh("git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'");
    repo
      .commit({ ...BUGGY, ".gitattributes": "value.txt filter=rot\n", "plain.txt": "a\n" })
      .write({ "value.txt": "good\n" });
    expect(repo.trial(TEST)).toMatchObject(improved);
    repo.write({ ".gitattributes": "value.txt filter=rot\nplain.txt eol=crlf\n" });
    expect(repo.trial('test "$(wc -c < plain.txt)" -eq 3')).toMatchObject(improved);
  });

  test("a sparse checkout stays sparse, and a change outside it is never passed as tested", () => {
    const repo = makeRepo({ ...BUGGY, "in/a": "", "out/a": "1\n" }, { tier });
    repo.sh(
      "git checkout -qb elsewhere; echo 2 > out/a; git commit -qam x; git checkout -q main; git config index.sparse true; git sparse-checkout init --cone; git sparse-checkout set in",
    );
    const before = repo.write({ "value.txt": "good\n" }).state();
    expect(repo.trial(`test -e in/a -a ! -e out && ${TEST}`)).toMatchObject({ ...improved, notices: [] });
    expect(repo.trial("true", ["--candidate", "elsewhere"]).error.code).toBe("sparse");
    expect(repo.state()).toEqual(before);
    repo.sh("git sparse-checkout disable");
    expect(repo.trial(`test -e out/a && ${TEST}`)).toMatchObject(improved);
  });

  test("a linked worktree can be the checkout, and a nested one finds the main checkout's packages", () => {
    const main = makeRepo({ ...WORKSPACE, ".gitignore": "node_modules\n.trees\n" }, { tier });
    main.sh("mkdir node_modules; ln -s ../packages/lib node_modules/lib; git worktree add -q .trees/one");
    const linked = main.at(join(main.root, ".trees/one")).write(WORKSPACE_FIX);
    const before = main.state();
    expect(linked.trial("git commit -q --allow-empty -m x && node packages/app/test.js")).toMatchObject(improved);
    expect(main.state()).toEqual(before);
    expect(main.json(["log"])).toHaveLength(1);
  });

  test("the reality has the user's history and tags, and a clean status", () => {
    const repo = fixedRepo({}, { tier });
    repo.sh("git tag v1");
    expect(
      repo.trial(
        `git describe --tags | grep -q v1 && git log -p >/dev/null && test -z "$(git status --short 2>&1)" && ${TEST}`,
      ),
    ).toMatchObject(improved);
  });

  test.each(["a b,c", "a:b", "café 日本", 'it\'s "q" $x [y]'])("in a folder named %s", (name) => {
    const repo = fixedRepo({ ...MODULES, [`${name}/${name}.txt`]: "1\n" }, { tier, name });
    repo.write({ [`${name}/${name}.txt`]: "2\n", [`${name}/node_modules/a`]: "" });
    const result = repo.trial("test -f node_modules/a && git log -p >/dev/null && grep -q 2 ./*.txt", [], {
      cwd: name,
    });
    expect(result).toMatchObject(improved);
  });
});

describe.each(TIERS)("submodules, %s", (tier) => {
  function withSubmodule() {
    const repo = makeRepo({ "test.sh": "grep -q good lib/value.txt\n" }, { tier });
    repo.sh(
      'git init -q ../upstream; cd ../upstream; echo bad > value.txt; git add -A; git commit -qm one; cd -; git submodule -q add "$OUTSIDE/upstream" lib',
    );
    return repo.commit();
  }

  test("an uncommitted edit inside one is part of the candidate", () => {
    const repo = withSubmodule().write({ "lib/value.txt": "good\n" });
    const before = repo.state();
    expect(repo.trial(TEST)).toMatchObject({ verdict: "improved", isolation: tier });
    expect(repo.state()).toEqual(before);
    expect(repo.dojo(["show", "--diff"]).stdout).toContain("+++ b/lib/value.txt");
  });

  test("a moved pointer is tried at both commits, also once the submodule is no longer checked out", () => {
    const repo = withSubmodule();
    repo.sh("cd lib; echo good > value.txt; git commit -qam two");
    expect(repo.commit().trial(TEST).verdict).toBe("improved");
    repo.sh("git submodule -q deinit lib");
    expect(repo.trial(`${TEST} # again`).verdict).toBe("improved");
    repo.sh("rm -rf .git/modules");
    expect(repo.trial(TEST)).toMatchObject({ status: 2, error: { code: "submodule" } });
  });

  test("a submodule can itself be the checkout", () => {
    const repo = withSubmodule().write({ "lib/value.txt": "good\n" });
    expect(repo.trial("grep -q good value.txt", [], { cwd: "lib" })).toMatchObject({
      verdict: "improved",
      isolation: tier,
    });
    expect(repo.read("lib/value.txt")).toBe("good\n");
  });

  test.each(["true", "git add -A; git commit -qm x"])(
    "an untracked nested repository is taken with its files (%s)",
    (commit) => {
      const repo = makeRepo(BUGGY, { tier });
      repo.sh(`git init -q nested; cd nested; echo good > value.txt; ${commit}`);
      expect(repo.trial("grep -q good nested/value.txt").verdict).toBe("improved");
    },
  );
});

describe.each(TIERS)("lockfiles, %s", (tier) => {
  const NEEDS_TWO = `node -e 'assert.equal(require("dep"), "2.0.0")'`;
  function withDep() {
    const repo = makeRepo(MODULES, { tier });
    const [one, two] = [packDep(repo, "1.0.0"), packDep(repo, "2.0.0")];
    repo.write({ "package.json": { name: "p", dependencies: { dep: one } } }).sh("npm install");
    return { repo: repo.commit(), two };
  }

  test("the baseline gets its own install when the patch has installed an upgrade, once", () => {
    const { repo, two } = withDep();
    repo.sh(`npm install dep@${two}`);
    const before = repo.state();
    const result = repo.trial(NEEDS_TWO);
    expect(result).toMatchObject({ verdict: "improved", isolation: tier });
    expect(result.notices).toEqual([{ code: "own-install", message: expect.stringContaining("baseline") }]);
    expect(result.baseline.fingerprint).not.toBe(result.candidate.fingerprint);
    expect(repo.state()).toEqual(before);
    expect(repo.trial(NEEDS_TWO, [], { env: { npm_config_cache: "/dev/null/broken" } }).verdict).toBe("improved");
    expect(repo.json(["gc"])).toMatchObject({ installs: 1, realities: 2 });
  });

  test("the candidate gets its own when the patch only edited the lockfile", () => {
    const { repo, two } = withDep();
    repo.sh(`npm install --package-lock-only dep@${two}`);
    utimesSync(join(repo.root, "package-lock.json"), 0, 0);
    const result = repo.trial(NEEDS_TWO);
    expect(result.verdict).toBe("improved");
    expect(result.notices).toContainEqual({ code: "own-install", message: expect.stringContaining("candidate") });
  });

  test("a fresh clone with nothing installed needs no set-up", () => {
    const { repo } = withDep();
    repo.commit(BUGGY).write({ "value.txt": "good\n" }).sh("rm -r node_modules");
    expect(repo.trial(`node -e 'require("dep")' && ${TEST}`).verdict).toBe("improved");
    expect(readdirSync(repo.root)).not.toContain("node_modules");
  });

  test("a lockfile's install that fails is an error, and a manifest that changed without it gets an install", () => {
    const { repo, two } = withDep();
    repo.write({ "package.json": { name: "p", dependencies: { dep: two } } });
    expect(noticeCodes(repo.trial("true"))).toEqual(["own-install"]);
    repo.sh("npm install; git rm -q packs/dep-1.0.0.tgz; git commit -qm gone; rm -rf ~/.npm");
    expect(repo.trial(NEEDS_TWO)).toMatchObject({ status: 2, error: { code: "install_failed" } });
  });
});
