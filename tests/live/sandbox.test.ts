import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { addLesson, MIGRATION } from "../support/lessons.ts";
import { withGoCache, withRunners } from "../support/live.ts";
import { fixedRepo, makeRepo, notice, TEST, TIERS, writeFiles } from "../support/repo.ts";

const SANDBOX = ["--sandbox"];
const logsOf = (repo) =>
  repo
    .json(["show", "--logs"])
    .runs.map(({ log }) => log)
    .join("");

describe.each(TIERS)("the sandbox in the %s tier", (tier) => {
  test("gives the usual verdict, with dependencies, Git and named tests", () => {
    const suite =
      'require("node:test")("is good", () => require("node:assert").equal(require("dep") + require("./a"), 3));';
    const repo = makeRepo(
      { "a.js": "module.exports = 1;", "a.test.js": suite, ".gitignore": "node_modules" },
      { tier },
    );
    repo.write({ "a.js": "module.exports = 2;", "node_modules/dep/index.js": "module.exports = 1;" });
    const result = repo.trial("git log -1 && git diff --exit-code && node --test", SANDBOX);
    expect(result).toMatchObject({
      verdict: "improved",
      isolation: tier,
      sandbox: true,
      tests: { fixed: [{ name: "is good" }] },
    });
    expect(repo.json(["replay"]).sandbox).toBe(true);
  });

  test("lets a command write nowhere but in its reality", () => {
    const repo = fixedRepo({}, { tier });
    const before = repo.state();
    const places = ["$OUTSIDE", "$HOME", repo.root, `${repo.root}/.git`, `${repo.root}/.git/objects`, "..", "../.."];
    const result = repo.trial(`for place in ${places.join(" ")}; do touch "$place/escaped"; done; ${TEST}`, SANDBOX);
    expect(result.verdict).toBe("improved");
    expect(repo.state()).toEqual(before);
    expect(repo.sh('find "$OUTSIDE" -name escaped -not -path "*/.cache/*/dojo-*/*"')).toBe("");
  });

  test("hides secrets that a trial without it can read", () => {
    const repo = fixedRepo({ ".gitignore": ".env*\n.npmrc\n" }, { tier });
    repo.write({ ".env": "A=planted\n", "sub/.env.local": "B=planted\n", ".npmrc": "c=planted\n" });
    writeFiles(repo.outside, {
      "home/.ssh/id": "planted",
      "home/notes": "planted",
      "home/.cargo/credentials.toml": "planted",
      beside: "planted",
    });
    repo.sh("git remote add origin https://planted@localhost/a.git");
    const files = `.env sub/.env.local .npmrc .git/config ~/.ssh/id ~/notes ~/.cargo/credentials.toml $OUTSIDE/beside /proc/self/environ`;
    const command = `echo "found $(grep -ls 'plant[e]d' ${files} | wc -l), plain is $PLAIN"`;
    const env = { API_TOKEN: "planted", ANY_NAME: "postgres://me:planted@localhost/db", PLAIN: "kept" };
    repo.trial(command, [], { env });
    expect(logsOf(repo)).toContain("found 9, plain is kept");
    repo.trial(command.replace(".env ", `.env ${repo.root}/.env /proc/*/environ `), SANDBOX, { env });
    expect(logsOf(repo)).toMatch(/^(?:found 0, plain is kept\n)+$/);
  });

  test("runs held-out checks, and hides them from the command even in a folder on PATH", () => {
    const repo = fixedRepo({}, { tier });
    const check = join(repo.outside, "bin/check.sh");
    writeFiles(repo.outside, { "bin/check.sh": "grep -q good value.txt # planted\n" });
    repo.env.PATH = `${repo.outside}/bin:${repo.env.PATH}`;
    repo
      .write({ ".hardknock/config.toml": `holdout = ["${check}"]\n` })
      .sh("git add .hardknock; git commit -qm settings");
    expect(repo.trial(`cat ${check}; true`, SANDBOX).tests.fixed).toEqual([{ name: "held-out check 1", file: null }]);
    expect(logsOf(repo)).not.toContain("planted");
  });

  test("reaches its own servers and none outside, by port or by socket", async () => {
    const repo = fixedRepo({}, { tier });
    let requests = 0;
    const listen = (...address) =>
      new Promise((resolve) => {
        const server = createServer((_, response) => response.end(`${++requests}`)).listen(...address, () =>
          resolve(server.address()),
        );
        onTestFinished(() => server.close());
      });
    const [{ port }, socketPath] = [await listen(0, "127.0.0.1"), await listen(join(repo.outside, "daemon.sock"))];
    repo
      .write({
        "reach.js": `const http = require("http");
        for (const to of ${JSON.stringify([{ host: "127.0.0.1", port }, { socketPath }])}) http.get(to, (r) => r.resume()).on("error", () => {});
        const own = http.createServer((_, r) => r.end()).listen(0, "127.0.0.1", () =>
          http.get({ ...own.address(), host: "127.0.0.1", agent: false }, (r) => { r.resume(); own.close(); }));`,
      })
      .sh("git add reach.js; git commit -qm reach");
    const verdictOf = async (flags) => JSON.parse((await repo.start("node reach.js", flags).done).stdout).verdict;
    expect([await verdictOf(SANDBOX), requests]).toEqual(["unchanged", 0]);
    expect([await verdictOf([]), requests]).toEqual(["unchanged", 4]);
  });
});

test("lesson commands are sandboxed unasked", () => {
  const repo = makeRepo(MIGRATION);
  expect(addLesson(repo, { sandbox: true, prefer: 'touch "$OUTSIDE/ran" migrated' }).status).toBe("proven");
  expect(existsSync(join(repo.outside, "ran"))).toBe(false);
});

test("a lesson that needs outside state is not refuted for failing in the sandbox", () => {
  const repo = makeRepo(MIGRATION);
  writeFiles(repo.outside, { database: "" });
  const { id } = addLesson(repo, { prefer: 'cp "$OUTSIDE/database" migrated' });
  expect(repo.ask(["lesson", "verify", id])).toMatchObject({ outcome: "unproven", status: "proven" });
});

test.each([
  ["refused", "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n", "No permissions"],
  ["missing", undefined, "not installed"],
])("where bubblewrap is %s, nothing runs and the error names --no-sandbox", (_, standIn, cause) => {
  const repo = fixedRepo(MIGRATION);
  repo.sh(`mkdir ../bin; for name in git sh cat grep touch; do ln -s "$(which $name)" ../bin; done`);
  if (standIn) writeFiles(repo.outside, { "bin/bwrap": standIn });
  repo.env.PATH = join(repo.outside, "bin");
  const error = {
    code: "no_sandbox",
    message: expect.stringContaining(cause),
    hint: expect.stringContaining("--no-sandbox"),
  };
  expect(repo.trial('touch "$OUTSIDE/ran"', SANDBOX).error).toEqual(error);
  expect(addLesson(repo, { sandbox: true, prefer: 'touch "$OUTSIDE/ran"' }).error).toEqual(error);
  expect(existsSync(join(repo.outside, "ran"))).toBe(false);
  expect(repo.ask(["doctor"]).checks.at(-2)).toMatchObject({ name: "sandbox", status: "warning" });
});

test("the user's own settings can open a folder for reading", () => {
  const repo = fixedRepo();
  writeFiles(repo.env.HOME, { "sdk/tool": "" });
  const verdict = () => repo.trial(`test -f ~/sdk/tool && ${TEST}`, SANDBOX).verdict;
  expect(verdict()).toBe("failing");
  writeFiles(repo.env.HOME, { ".config/dojo/config.toml": 'sandbox_read = ["~/sdk"]\n' });
  expect(verdict()).toBe("improved");
});

test.each([
  ["pytest", "a.py", "x = N\n", { "test_a.py": "import a\ndef test_x():\n  assert a.x == 2\n" }],
  [
    "go test ./...",
    "a.go",
    "package a\nconst X = N\n",
    {
      "go.mod": "module a\n",
      "a_test.go": 'package a\nimport "testing"\nfunc TestX(t *testing.T) { if X != 2 { t.Fail() } }\n',
    },
  ],
  [
    "cargo test",
    "src/lib.rs",
    "pub const X: u8 = N;\n",
    {
      "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
      "tests/x.rs": "#[test] fn x() { assert_eq!(a::X, 2) }\n",
    },
  ],
  [
    "npm --version && mocha",
    "a.js",
    "exports.x = N;\n",
    { "package.json": {}, "test/a.js": 'it("x", () => require("assert").equal(require("../a").x, 2));\n' },
  ],
])("%s finds its toolchain in the sandbox", (command, file, source, files) => {
  const repo = withGoCache(withRunners(makeRepo({ ...files, [file]: source.replace("N", "1") })));
  const result = repo.write({ [file]: source.replace("N", "2") }).trial(command, SANDBOX);
  expect(result).toMatchObject({
    verdict: "improved",
    tests: { fixed: [{ name: expect.stringMatching(/x/i), file: expect.any(String) }] },
  });
});

test("npm does not retry a download that the sandbox cannot make", () => {
  expect(fixedRepo().trial('[ "$(npm config get fetch-retries)" = 0 ]', SANDBOX).verdict).toBe("unchanged");
});

describe("tests that fail in the sandbox", () => {
  const trialOf = (check) =>
    fixedRepo({ ".gitignore": ".env\n", "test.sh": `set -e\n${check}\ngrep -q good value.txt\n` })
      .write({ ".env": "DATABASE_URL=db\n" })
      .trial(TEST, ["--sandbox"]);

  test.each([
    [". ./.env", /\.env/, /no \.env.*`carry`/],
    ['test ! -e .env || . ./.env; set -u; : "$DATABASE_URL"', /DATABASE_URL/, /no \.env.*`services`/],
    [`node -e 'net.connect(9, "127.0.0.1")'`, /ECONNREFUSED/, /no network.*`services`/],
  ])("are not blamed on the patch: %s", (check, error, remedy) => {
    const result = trialOf(check);
    expect(result).toMatchObject({ verdict: "inconclusive", reasonCode: "fails-in-sandbox", status: 3 });
    expect(result.excerpt.text).toMatch(error);
    expect(notice(result, "sandbox")).toMatch(remedy);
  });

  test.each([
    ["commit", "improved"],
    ["write", "inconclusive"],
  ])("get .env only from a carry setting that is committed (%s)", (save, verdict) => {
    const repo = makeRepo({
      ".gitignore": ".env\n",
      "value.txt": "bad\n",
      "test.sh": ". ./.env; grep -q good value.txt\n",
    });
    repo[save]({ ".hardknock/config.toml": 'carry = [".env"]\n' }).write({ ".env": "A=1\n", "value.txt": "good\n" });
    expect(repo.trial(TEST, ["--sandbox"]).verdict).toBe(verdict);
  });

  test("for a reason of their own are failing, with a note of what it lacks", () => {
    const result = trialOf("false");
    expect([result.verdict, notice(result, "sandbox")]).toEqual([
      "failing",
      expect.stringContaining("no network, .env"),
    ]);
  });
});
