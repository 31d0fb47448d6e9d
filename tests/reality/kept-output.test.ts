import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRepo, TIERS } from "../support/repo.ts";

const SETUP = [
  'echo x >> "$OUTSIDE/setups"',
  "mkdir out && cp value.txt out/value && cp value.txt node_modules/value",
  "echo edited > edited.txt && rm removed.txt",
].join(" && ");
/** It leaves a file among the output and changes one of the tree, and fails if it meets either. */
const CHECK = `set -e
test ! -e out/left && test ! -e removed.txt && grep -q edited edited.txt && grep -q clean scratch.txt || exit 0
touch out/left; echo dirty > scratch.txt; cmp out/value node_modules/value
`;

test.each(TIERS)("setup runs once for each tree, and what the tests leave is removed (%s)", (tier) => {
  const repo = makeRepo(
    {
      ".gitignore": "out\nnode_modules\n",
      ".hardknock/config.toml": `setup = '${SETUP}'\n`,
      "node_modules/a/index.js": "",
      "edited.txt": "",
      "removed.txt": "",
      "scratch.txt": "clean\n",
      "value.txt": "one\n",
      "test.sh": `${CHECK}grep -q one out/value\n`,
    },
    { tier },
  ).write({ "value.txt": "two\n", "test.sh": `${CHECK}grep -q two out/value\n` });
  const { verdict, grid } = repo.trial("sh test.sh");
  expect(verdict).toBe("review");
  expect(grid["new/old"].runs).toBeGreaterThan(5);
  expect(grid["new/old"].passed).toBe(0);
  expect(readFileSync(join(repo.outside, "setups"), "utf8")).toBe("x\n".repeat(4));
});
