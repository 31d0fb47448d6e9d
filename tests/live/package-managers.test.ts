import { describe, expect, test } from "vitest";
import { packDep, WORKSPACE, WORKSPACE_FIX } from "../support/packages.ts";
import { makeRepo, TIERS } from "../support/repo.ts";

const PNPM = {
  "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
  "packages/app/package.json": { name: "app", version: "1.0.0", dependencies: { lib: "workspace:*" } },
};

describe.each(TIERS)("%s", (tier) => {
  test.each([
    ["pnpm", PNPM],
    ["yarn", {}],
  ])("a %s workspace runs the reality's packages, installed or not", (manager, files) => {
    const repo = makeRepo({ ...WORKSPACE, ...files }, { tier });
    repo.sh(`${manager} install`);
    const before = repo.commit().write(WORKSPACE_FIX).state();
    expect(repo.trial()).toMatchObject({
      verdict: "improved",
      command: `${manager} test`,
      isolation: tier,
      notices: [],
    });
    expect(repo.state()).toEqual(before);
    repo.sh("rm -rf node_modules packages/*/node_modules");
    expect(repo.trial("node packages/app/test.js").verdict).toBe("improved");
  });

  test.each(["pnpm", "yarn"])("each arm gets what its own %s lockfile names", (manager) => {
    const repo = makeRepo({ ".gitignore": "node_modules\n", "package.json": { name: "p" } }, { tier });
    const [one, two] = [packDep(repo, "1.0.0"), packDep(repo, "2.0.0")];
    repo.sh(`${manager} add dep@${one}`);
    repo.commit().sh(`${manager} add dep@${two}`);
    const command = `node -e 'assert.equal(require("dep"), "2.0.0")'`;
    const installed = repo.trial(command);
    expect(installed.verdict).toBe("improved");
    expect(installed.notices).toEqual([{ code: "own-install", message: expect.stringContaining("baseline") }]);

    repo.commit().sh("git checkout -q HEAD^ -- .");
    const edited = repo.trial(command);
    expect(edited.verdict).toBe("regressed");
    expect(edited.notices).toEqual([{ code: "own-install", message: expect.stringContaining("candidate") }]);
  });
});
