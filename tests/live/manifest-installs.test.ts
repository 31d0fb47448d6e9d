import { describe, expect, test } from "vitest";
import { packDep } from "../support/packages.ts";
import { makeRepo, noticeCodes, TIERS } from "../support/repo.ts";

const NEEDS_TWO = `node -e 'require("assert").equal(require("dep"), "2.0.0")'`;
const manifest = (dep, rest = {}) => ({ "package.json": { name: "p", dependencies: { dep }, ...rest } });

/** A project with no lockfile, whose commit asks for version 1 and has that installed. */
function withDep(tier = undefined) {
  const repo = makeRepo({ ".gitignore": "node_modules\n", ".npmrc": "package-lock=false\n" }, { tier });
  const [one, two] = [packDep(repo, "1.0.0"), packDep(repo, "2.0.0")];
  repo.commit(manifest(one)).sh("npm install");
  return { repo, one, two };
}

describe.each(TIERS)("%s tier", (tier) => {
  test("the arm whose manifest is not what is installed gets its own install", () => {
    const { repo, two } = withDep(tier);
    repo.write(manifest(two));
    const isInstalled = tier === "mounted";
    if (isInstalled) repo.sh("npm install");
    const before = repo.state();
    const result = repo.trial(NEEDS_TWO);
    expect(result.verdict).toBe("improved");
    expect(result.notices.at(-1).message).toContain(
      `The ${isInstalled ? "baseline" : "candidate"} has its own install`,
    );
    expect(noticeCodes(result)).toEqual(["own-install"]);
    expect(repo.state()).toEqual(before);
  });
});

test("a change of scripts, of the version, or to a range that the install meets needs none", () => {
  const { repo } = withDep();
  repo.commit(manifest(">=0.5")).write(manifest("^1.0.0", { version: "2.0.0", scripts: { start: "true" } }));
  expect(repo.trial("true")).toMatchObject({ verdict: "unchanged", notices: [] });
});

test("an install that cannot be made is no fix", () => {
  const { repo, two } = withDep();
  repo.commit(manifest("file:packs/gone.tgz")).write(manifest(two)).sh("npm install");
  expect(repo.trial(NEEDS_TWO)).toMatchObject({
    verdict: "inconclusive",
    reasonCode: "not-installed",
    reason: expect.stringMatching(/baseline.*package\.json/),
  });
});

test.each([
  ["requirements.txt", "a==1\n", "a==2\n", "inconclusive"],
  ["requirements.txt", "a==1\n", "a==1\nb==1\n", "unchanged"],
  ["docs/requirements.txt", "a==1\n", "a==2\n", "unchanged"],
  ["pyproject.toml", '[project]\ndependencies = ["a<2"]', '[project]\ndependencies = ["a>=2"]', "inconclusive"],
])("with no virtualenv to install into, %s going from %j to %j is %s", (path, before, after, verdict) => {
  const result = makeRepo({ [path]: before })
    .write({ [path]: after })
    .trial("true");
  expect([result.verdict, noticeCodes(result)]).toEqual([verdict, ["dependencies-differ"]]);
});
