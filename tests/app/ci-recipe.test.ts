import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DOJO, fixedRepo, TEST, writeFiles } from "../support/repo.ts";

test("the documented step judges a pull request's merge commit in a shallow clone", () => {
  const [, step] = /name: Run the trial\n +run: \|\n((?: {10}.*\n)+)/.exec(readFileSync("docs/ci.md", "utf8"));
  const repo = fixedRepo({ ".hardknock/config.toml": `command = "${TEST}"\n` });
  repo.sh(
    'git checkout -qb fix; git commit -qam fix; git checkout -q main; git merge -q --no-ff -m merge fix; git clone -q --depth 2 "file://$PWD" ../clone',
  );
  writeFiles(repo.outside, { "bin/dojo": `#!/bin/sh\nexec "${process.execPath}" "${DOJO}" "$@"\n` });
  Object.assign(repo.env, {
    PATH: `${repo.outside}/bin:${repo.env.PATH}`,
    RUNNER_TEMP: repo.outside,
    GITHUB_STEP_SUMMARY: join(repo.outside, "summary"),
  });
  repo.at(join(repo.outside, "clone")).sh(step);
  expect(repo.read("../summary")).toMatch(/^### Dojo: improved\n/);
});
