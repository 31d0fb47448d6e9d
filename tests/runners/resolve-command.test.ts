import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ObjectStore } from "../../src/git/object-store.ts";
import { filesOf, ObjectReader } from "../../src/git/reader.ts";
import { isolatesTestFiles } from "../../src/runners/isolation.ts";
import { onlyLints } from "../../src/runners/linters.ts";
import { resolveCommand } from "../../src/runners/resolve-command.ts";
import { makeRepo } from "../support/repo.ts";

/** Commits the files, and gives them with a function that resolves a command among them. */
function treeOf(contents) {
  const { root, outside } = makeRepo(contents);
  const reader = new ObjectReader(new ObjectStore({ root, commonDir: join(root, ".git") }, join(outside, "objects")));
  onTestFinished(() => reader.close());
  const files = filesOf(reader, "HEAD");
  return { files, resolve: (command, folder = "") => resolveCommand(command, folder, files) };
}

/** The files of the tree that each command runs. */
async function expectToRun(contents, table) {
  const { resolve } = treeOf(contents);
  const found = {};
  for (const command of Object.keys(table))
    found[command] = [...(await resolve(command)).programFiles]
      .filter((path) => path in contents)
      .sort()
      .join(" ");
  expect(found).toEqual(table);
}

const packageIn = (name) => ({
  [`packages/${name}/package.json`]: { name: `@app/${name}`, scripts: { test: "node check.js" } },
  [`packages/${name}/check.js`]: "",
});
const PACKAGES = { ...packageIn("a"), ...packageIn("b") };
const [A, B] = ["packages/a/check.js", "packages/b/check.js"];
const BOTH = `${A} ${B}`;

describe("package scripts", () => {
  test("are followed into other folders and workspaces", () =>
    expectToRun(
      { ...PACKAGES, "package.json": { workspaces: ["packages/*"], scripts: { test: "cd packages/a && npm test" } } },
      {
        "npm test": A,
        "(cd packages/a && npm t) && (cd packages/b && npm t)": BOTH,
        "cd packages/a && npm test && cd ../b && npm test": BOTH,
        'for d in packages/*; do (cd "$d" && npm test); done': BOTH,
        'for d in a b; do npm test --prefix "packages/$d"; done': BOTH,
        "npm --prefix packages/b test": B,
        "npm run --prefix=packages/b test": B,
        "npm -w @app/b test": B,
        "npm test --workspace packages/b": B,
        "npm test -ws": BOTH,
        "npm run test --workspaces --if-present": BOTH,
        "pnpm -C packages/b test": B,
        "pnpm -r test": BOTH,
        "pnpm --filter b test": B,
        "pnpm --filter './packages/*' run test": BOTH,
        "pnpm --filter ...b test": BOTH,
        "pnpm --filter b exec node check.js": B,
        "yarn workspace @app/b test": B,
        "yarn workspace @app/b node check.js": B,
        "yarn --cwd packages/b run test": B,
        "yarn workspaces foreach -A -j 2 run test": BOTH,
        "bun run --filter '*' test": BOTH,
        "turbo run test": BOTH,
        "lerna run test --scope @app/b": B,
        "nx run-many -t lint,test": BOTH,
        "cd .. && npm test": "",
      },
    ));

  test("are found through pnpm's own list of workspaces", () =>
    expectToRun(
      { ...PACKAGES, "package.json": {}, "pnpm-workspace.yaml": "packages:\n  - '**/b'\n" },
      { "pnpm -r test": B },
    ));

  test("are followed through the programs that run several", () =>
    expectToRun(
      {
        "package.json": { scripts: { "t:a": "node a.js", "t:b": "node -r ./hook.js b", loop: "npm run loop" } },
        "a.js": "",
        "b.js": "",
        "hook.js": "",
      },
      {
        "run-s t:a": "a.js",
        "run-p 't:*'": "a.js b.js hook.js",
        "npm-run-all --max-parallel 2 -p loop 't:a -- --fast'": "a.js",
        "concurrently npm:t:a 'npm run loop'": "a.js",
        "pnpm run '/^t:/'": "a.js b.js hook.js",
        "node --run t:a": "a.js",
      },
    ));

  test("do not only lint when a package manager starts another program", async () => {
    const { resolve } = treeOf({ "package.json": { scripts: { lint: "eslint ." } } });
    const commands = ["yarn install && yarn lint", "tsc && yarn node check.js", "tsc && bun check.ts"];
    expect((await Promise.all(commands.map((each) => resolve(each)))).map(onlyLints)).toEqual([true, false, false]);
  });
});

describe("shell scripts", () => {
  test("give up their checks, and not the program that those examine", () =>
    expectToRun(
      {
        ...PACKAGES,
        "run.sh": "node cli.js\nnode check.js\n",
        "bin/own-folder": '#!/usr/bin/env bash\ncd "$(dirname "$0")/.."\n. ./run.sh\n',
        "bin/unknown.sh": 'DIR=$(cd -- "$(dirname -- "$0")" && pwd)\n"$PYTHON" "$DIR/../verify.py"\n',
        "given.sh": 'main() { node "$1"; }\nmain "$@"\n',
        "each.sh": "for f in check*.js; do node $f; done\n",
        "scripts.sh": "cd packages/b\nnpm test\n",
        "endless.sh": 'sh endless.sh x "$@"\n',
        "cli.js": "",
        "check.js": "",
        "verify.py": "",
      },
      {
        "sh run.sh": "check.js run.sh",
        "cd packages && ../bin/own-folder": "bin/own-folder check.js",
        "bash -e bin/unknown.sh": "bin/unknown.sh verify.py",
        "./given.sh check.js": "check.js given.sh",
        "./each.sh": "check.js each.sh",
        "./scripts.sh": `${B} scripts.sh`,
        "./endless.sh": "endless.sh",
      },
    ));

  test("count among the scripts only if they lead to a check or a runner", async () => {
    const { resolve } = treeOf({
      "a.sh": "./b.sh; ./app.sh",
      "b.sh": "pytest -q",
      "app.sh": "node latest.js",
      "latest.js": "",
    });
    const { scripts, calls, lines } = await resolve("sh a.sh");
    expect([[...scripts], calls.map(({ name }) => name), lines]).toEqual([
      ["b.sh", "a.sh"],
      ["sh", "pytest"],
      ["sh a.sh"],
    ]);
  });
});

describe("Make rules", () => {
  const MAKEFILE = `include rules/*.mk
NODE ?= node
CHECKS := $(wildcard more/check-*.js)
define run
@$(NODE) $(1)
endef

all: app plain # both
app: ; node build.js
plain:
\t@-$(NODE) \\
\t  check.js
nested:
\t$(MAKE) -C sub
\tcd packages/a && npm test
each: $(CHECKS:.js=.ok)
%.ok: %.js
\t$(NODE) $<
called:
ifdef CI
\t$(call run,verify.js)
endif
chosen:
\tnode $(FILE)
check: check.c
\t$(CC) -o out $^ && ./out
endless: endless/x
endless/%: endless/%/x
LOOP = $(LOOP) $(LOOP)
loop:
\techo $(LOOP)
`;
  const names = "build.js check.js check.c verify.js more/check-a.js sub/check.py".split(" ");
  const FILES = {
    ...PACKAGES,
    ...Object.fromEntries(names.map((name) => [name, ""])),
    Makefile: MAKEFILE,
    "rules/a.mk": ".DEFAULT_GOAL := all\nincluded:\n\tnode verify.js\n",
    "sub/Makefile": "first:\n\t$(PYTHON) check.py\n",
  };

  test("give up their checks", () =>
    expectToRun(FILES, {
      make: "check.js",
      "make -j 4 app": "",
      "make nested": `${A} sub/check.py`,
      "make each": "more/check-a.js",
      "make called": "verify.js",
      "make included": "verify.js",
      "make -f rules/a.mk included": "verify.js",
      "make chosen FILE=verify.js": "verify.js",
      "make check": "check.c",
      "make endless loop": "",
    }));

  test("count among the scripts only if they lead to a check", async () => {
    expect([...(await treeOf(FILES).resolve("make")).scripts]).toEqual(["plain", "all"]);
  });
});

test("test files are isolated only where every runner keeps them apart", async () => {
  const { resolve, files } = treeOf({
    "package.json": { scripts: { test: "tsc && jest" } },
    "shared/vitest.config.ts": "export default { test: { isolate: false } };",
    "own/vitest.config.ts": "export default { test: { globals: true } };",
  });
  const table = {
    "npm test": true,
    "cd own && vitest run": true,
    "node --test && go test ./... && cargo test": true,
    "cd shared && vitest run": false,
    "vitest run --no-isolate": false,
    "node --test --test-isolation=none": false,
    "jest && mocha": false,
    "jest && node more.js": false,
    pytest: false,
    tsc: false,
  };
  const found = {};
  for (const command of Object.keys(table)) found[command] = await isolatesTestFiles(await resolve(command), files);
  expect(found).toEqual(table);
});

test("a check that is weakened behind a nested package script is review", () => {
  const check = (want) => ({ "pkg/check.js": `require("assert").equal(1, ${want});` });
  const repo = makeRepo({
    "package.json": { scripts: { test: "cd pkg && npm test" } },
    "pkg/package.json": { scripts: { test: "node check.js" } },
    ...check(2),
  });
  expect(repo.write(check(1)).trial().verdict).toBe("review");
});
