import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { remove } from "../../src/core/files.ts";
import { refreshReflexes } from "../../src/reflex/compile.ts";
import { matchingEdit, matchingLine } from "../../src/reflex/fire.ts";
import { normalizeLine } from "../../src/reflex/normalize-command.ts";
import { isVariant } from "../../src/reflex/variant.ts";
import { openStore } from "../../src/store/open.ts";
import { addSuccess, reflexOf, setSwitch } from "../../src/store/reflexes.ts";
import { plant } from "../support/lessons.ts";
import { writeFiles } from "../support/repo.ts";

// The cases are model-labelled. None is run.
const root = realpathSync(mkdtempSync(join(tmpdir(), "dojo-test-")));
afterAll(() => remove(root));
const FILES =
  "migrate.sh tool.py package.json Makefile bin/deploy db/a.sql test/slow.py api/package.json api/src/a.js web/package.json web/migrate.sh web/Makefile web/bin/deploy";
writeFiles(root, Object.fromEntries(FILES.split(" ").map((path) => [path, ""])));

function reflexFor(parts, prepare = (_store, _id) => {}) {
  const store = openStore(":memory:");
  const id = plant(store, parts);
  prepare(store, id);
  refreshReflexes(store, root);
  const matches = (line, env = {}) => matchingLine(store, normalizeLine(line, root, ""), env).includes(id);
  return { store, id, matches, obstacle: reflexOf(store, id)?.obstacle };
}

/** Each kind is a lesson, the lines that it stops, and those that it must not. */
const KINDS = {
  "wrappers, chains and substitutions": [
    {},
    [
      "sudo -u db sh migrate.sh",
      "env A=1 bash ./migrate.sh",
      "./migrate.sh",
      `sh -c 'sudo bash -c "sh migrate.sh"'`,
      "ls && timeout 5 sh migrate.sh 2>&1 | tail",
      "true || sh migrate.sh; ls",
      'echo "$(sh migrate.sh)"',
      "echo `sh migrate.sh`",
      "if sh migrate.sh; then :; fi",
      "S=migrate.sh; sh $S",
      "sh migrate.sh --online; sh migrate.sh",
      "sh migrate.sh --verbose $(date)",
    ],
    ["ssh db sh migrate.sh", "sh migrate.sh.bak", "sh other.sh migrate.sh"],
  ],
  "data and mentions": [
    {},
    ["echo 'sh migrate.sh' | sh"],
    [
      "git commit -m 'sh migrate.sh'",
      "echo sh migrate.sh",
      "grep -r 'sh migrate.sh' .",
      "cat migrate.sh",
      "ls # sh migrate.sh",
      "cat > notes <<EOF\nsh migrate.sh\nEOF",
      "echo '$(sh migrate.sh)'",
      "sh migrate.sh --help",
      "bash -n migrate.sh",
    ],
  ],
  "a flag that prefer adds": [
    {},
    ["sh migrate.sh --online-ish", "sh migrate.sh && echo --online"],
    [
      "sudo sh migrate.sh -v --online",
      "sh migrate.sh --online=yes",
      "F=--online; sh migrate.sh $F",
      "sh migrate.sh $F",
    ],
  ],
  "cd and files of the same name": [
    {},
    ["cd db && sh ../migrate.sh", "(cd web); sh migrate.sh", `sh ${root}/migrate.sh`],
    ["cd web && sh migrate.sh", "sh web/migrate.sh", "cd .. && sh migrate.sh", 'cd "$(pick)" && sh migrate.sh'],
  ],
  "a script in bin": [
    { avoid: "bin/deploy", prefer: "bin/deploy --wait" },
    ["./bin/deploy now", "sh bin/deploy"],
    ["deploy", "web/bin/deploy"],
  ],
  "reordered flags and extra arguments": [
    { avoid: "tar -xf a.tar --strip 1", prefer: "tar -xf a.tar --strip 2" },
    ["tar --strip=1 -x -f a.tar", "tar -vxf a.tar --strip 1 docs"],
    ["tar -tf a.tar --strip 1", "tar -xf b.tar --strip 1", "tar -xf a.tar", "tar -xf a.tar --strip 3"],
  ],
  subcommands: [
    { avoid: "git pull", prefer: "git pull --rebase" },
    ["git pull origin main", "git -c a.b=c pull", "git -C db pull"],
    ["git log pull", "git --no-pager log --grep pull", "git commit -m pull", "git help pull", "git -C /other pull"],
  ],
  "package scripts": [
    { avoid: "npm test", prefer: "npm test -- --runInBand" },
    ["npm t", "npm run test", "npm --silent run test -- a.js", "npm -s test", "cd db && npm test"],
    ["npm run test:unit", "npm i test", "cd api && npm test", "npm --prefix api test", "npm test -w api", "yarn test"],
  ],
  "a script named like a verb": [
    { avoid: "npm install", prefer: "pnpm install" },
    ["npm i", "npm install left-pad", "cd api && npm install"],
    ["npm run install", "npm uninstall a", "npm install --dry-run"],
  ],
  "a default task": [
    { avoid: "make", prefer: "make -j1" },
    ["make -k", "cd db && make -C .."],
    ["make clean", "make -j 1", "make -n", "make -C web"],
  ],
  "a scope": [
    { scope: ["api/**"], folder: "api", avoid: "jest", prefer: "jest -i" },
    ["cd api && jest", "cd api/src && npx jest", "env -C api jest", "jest api/src/a.js"],
    ["jest", "cd web && jest", "cd api && cd .. && jest", "jest web"],
  ],
  "an operand that is left out": [
    { avoid: "pytest test/slow.py", prefer: "pytest test/slow.py --timeout 0" },
    ["python3 -m pytest -x test/slow.py"],
    ["pytest --ignore test/slow.py", "pytest --deselect=test/slow.py"],
  ],
  "a variable that prefer adds": [
    { avoid: "npm run build", prefer: "HEAP=4096 npm run build" },
    ["OTHER=1 npm run build", "HEAP=4096 ls && npm run build"],
    ["env HEAP=4096 npm run build", "export HEAP=4096; npm run build", "HEAP=8192 npm run build"],
  ],
  "a launcher that prefer adds": [
    { avoid: "pytest", prefer: "uv run pytest" },
    ["pytest -x", "sudo pytest"],
    ["uv run --with a pytest -x"],
  ],
  "another interpreter": [
    { avoid: "python tool.py", prefer: "python3 tool.py" },
    ["python ./tool.py a"],
    ["python3 tool.py a", ".venv/bin/python tool.py", "python -m pyflakes tool.py"],
  ],
  "a wrapper that prefer drops": [{ avoid: "sudo npm ci", prefer: "npm ci" }, ["sudo -E npm ci"], ["npm ci --silent"]],
  "another folder": [{ avoid: "pytest", prefer: "cd api && pytest" }, ["pytest -x"], ["cd api; pytest -x"]],
  "a step that prefer adds": [
    { avoid: "npm run migrate", prefer: "npm run unlock && npm run migrate -- --online" },
    ["npm run lint && npm run migrate"],
    ["npm run unlock; npm run migrate", "npm run migrate -- --online", "npm run unlock"],
  ],
  "a chain that fails as a whole": [
    { avoid: "npm run build && npm run deploy", prefer: "npm run release" },
    ["npm run build; npm run deploy"],
    ["npm run build", "npm run deploy"],
  ],
  "a step that prefer drops": [
    { avoid: "git stash && npm test", prefer: "npm test" },
    ["git stash -u; npm test"],
    ["git stash", "npm test"],
  ],
  "a step that both share": [
    { avoid: "npm ci && sh migrate.sh", prefer: "npm ci && sh migrate.sh --online" },
    ["sh migrate.sh"],
    ["npm ci"],
  ],
};

test.each(Object.entries(KINDS))("a reflex reads %s", (_, [parts, stopped, passed]) => {
  const { matches, obstacle } = reflexFor(parts);
  expect({
    obstacle,
    wronglyDenied: passed.filter((line) => matches(line)),
    missed: stopped.filter((line) => !matches(line)),
  }).toEqual({ obstacle: null, wronglyDenied: [], missed: [] });
});

test("a variable that prefer adds may be inherited", () => {
  const { matches } = reflexFor({ avoid: "jest", prefer: "TZ=UTC jest" });
  expect([matches("jest", { TZ: "UTC" }), matches("jest", { TZ: "CET" })]).toEqual([false, true]);
});

describe("the back-test", () => {
  const succeeded = (at) => (store) => addSuccess(store, { line: "sh migrate.sh -v", folder: "", at });

  test.each([
    [{ avoid: "exit 1" }, "no command of avoid"],
    [{ avoid: "jest > out", prefer: "jest" }, "prefer too"],
    [{ given: "touch lock" }, "only in a situation"],
  ])("leaves %o unarmed", (parts, cause) => {
    const { obstacle, matches } = reflexFor(parts);
    expect([obstacle, matches(parts.avoid ?? "sh migrate.sh")]).toEqual([expect.stringContaining(cause), false]);
  });

  test("counts a success only if it came after the proof, and after a person armed it", () => {
    expect(reflexFor({}, succeeded("2026")).obstacle).toBeNull();
    expect(reflexFor({}, succeeded("2028")).obstacle).toBe("`sh migrate.sh -v` has succeeded since the proof");
    const armedSince = reflexFor({}, (store, id) => {
      succeeded("2028")(store);
      setSwitch(store, id, { armed: 1, at: "2029", name: "test" });
    });
    expect(armedSince.obstacle).toBeNull();
  });
});

test("a trigger matches an edit that brings its code into its file", () => {
  const trigger = { file: "dependencies.py", code: "async def get_db():" };
  const { store } = reflexFor({ avoid: null, prefer: null, check: null, fix: { trigger, files: [], tests: [] } });
  const edits = [
    ["dependencies.py", "async  def get_db( ):\n  pass", ""],
    ["other.py", trigger.code, ""],
    ["dependencies.py", "def get_db():", trigger.code],
    ["dependencies.py", `${trigger.code} b`, `${trigger.code} a`],
  ];
  expect(edits.map((edit) => matchingEdit(store, ...edit).length)).toEqual([1, 0, 0, 0]);
});

test.each([
  ["sh migrate.sh", "sh migrate.sh --online", true],
  ["npm test", "TZ=UTC npm test", true],
  ["jest --workers 8", "jest --workers 1", true],
  ["npm install", "pnpm install", true],
  ["python tool.py", "python3 tool.py", true],
  ["pytest", "uv run pytest", true],
  ["npm test", "npm test", false],
  ["npm test", "npm run lint --silent", false],
  ["pytest", "pytest test/slow.py", false],
  ["sh migrate.sh", "sh migrate.sh --help", false],
  ["grep a tool.py", "grep -i a tool.py", false],
  ["python tool.py", "cat tool.py", false],
])("after `%s`, `%s` is a variant: %s", (failed, worked, expected) => {
  expect(isVariant(normalizeLine(failed, root, ""), normalizeLine(worked, root, ""))).toBe(expected);
});
