import { expect, test } from "vitest";
import { withRunners } from "../support/live.ts";
import { makeRepo } from "../support/repo.ts";

const check = (want) => ({ "pkg/check.js": `require("assert").equal(require("./lib.js").n, ${want});\n` });
const FILES = {
  "package.json": { private: true, workspaces: ["pkg"] },
  "pnpm-workspace.yaml": "packages: [pkg]\n",
  "pkg/package.json": { name: "pkg", version: "1.0.0", scripts: { test: "node check.js" } },
  "pkg/lib.js": "exports.n = 1;\n",
  "run.sh": "cd pkg\nnode check.js\n",
  Makefile: "all:\n\tcd pkg && node check.js\n",
  ...check(2),
};

test.each(["npm test -w pkg", "pnpm -r test", "yarn workspace pkg test", "make"])(
  "a check that is weakened behind `%s` is review",
  (command) => {
    expect(withRunners(makeRepo(FILES)).write(check(1)).trial(command).verdict).toBe("review");
  },
);

test.each([
  ["sh run.sh", "run.sh"],
  ["make", "Makefile"],
])("under `%s`, ignoring the check's failure is review, and a fix is improved", (command, path) => {
  const ignoring = { [path]: FILES[path].replace("check.js", "check.js || true") };
  expect(makeRepo(FILES).write(ignoring).trial(command).verdict).toBe("review");
  expect(makeRepo(FILES).write({ "pkg/lib.js": "exports.n = 2;\n" }).trial(command).verdict).toBe("improved");
});
