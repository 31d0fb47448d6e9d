import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const check = (name, given, expected) =>
  `require("node:test")("${name}", () => require("node:assert").equal(require("./dist/lib").abs(${given}), ${expected}));\n`;

/** Its tests load `dist`, which a step must build. */
export const NODE_PROJECT = {
  ".gitignore": "dist\n",
  "lib.js": "exports.abs = (n) => n;\n",
  "a.test.js": check("keeps", 1, 1),
};
export const FIX = { "lib.js": "exports.abs = Math.abs;\n", "a.test.js": check("keeps", 1, 1) + check("flips", -1, 1) };

/** Shell that notes each of its runs outside the checkout. */
export function counted(name) {
  return `echo >> $OUTSIDE/${name}`;
}

export function timesRun({ outside }, name) {
  return existsSync(join(outside, name)) ? readFileSync(join(outside, name), "utf8").length : 0;
}

export function names(tests) {
  return tests.map(({ name }) => name);
}

export function runsIn(repo, { id }) {
  return repo.json(["show", id, "--logs"]).runs.length;
}
