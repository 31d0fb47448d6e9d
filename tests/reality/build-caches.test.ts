import { readdirSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { forgetBuildsSince, keptBuildFolders } from "../../src/reality/build-caches.ts";
import { rollBack, takeSavepoint } from "../../src/reality/savepoint.ts";
import { fixedRepo, scratchFolder, TEST, writeFiles } from "../support/repo.ts";

const built = (output: string) => ({ [`${output}/.fingerprint/a`]: "", [`${output}/deps/a`]: "" });
const filesIn = (root: string): string[] =>
  readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .sort();

describe.each(["debug", "release", "my-profile", "wasm32-wasip1/release"])("Cargo's target/%s", (profile) => {
  const output = `target/${profile}`;

  test("outlasts a reset", () => {
    const root = scratchFolder();
    writeFiles(root, built(`crate/${output}`));
    expect(keptBuildFolders(root, "crate/target")).toContain(`crate/${output}/deps`);
  });

  test("outlasts the undoing of a run, though `setup` built nothing", () => {
    const root = scratchFolder();
    const saved = takeSavepoint([root]);
    writeFiles(root, { ...built(output), "target/notes": "", ...built(`scratch/${output}`) });
    expect(rollBack(saved)).toBe(true);
    expect(filesIn(root)).toEqual(Object.keys(built(output)));
  });

  test("loses what a held-out check compiled", () => {
    const root = scratchFolder();
    writeFiles(root, built(output));
    forgetBuildsSince(root, [""], Date.now() + 60_000);
    expect(filesIn(root)).toEqual(Object.keys(built(output)));
    forgetBuildsSince(root, [""], 0);
    expect(filesIn(root)).toEqual([`${output}/.fingerprint/a`]);
  });
});

test("another tool's output, the tests' scratch folder and a link are no build cache", () => {
  const [root, outside] = [scratchFolder(), scratchFolder()];
  writeFiles(root, { "target/classes/build/A.class": "", ...built("target/tmp/debug") });
  writeFiles(outside, built("release"));
  symlinkSync(outside, join(root, "target/linked"));
  expect(keptBuildFolders(root, "target")).toEqual([]);
  forgetBuildsSince(root, [""], 0);
  expect(filesIn(outside)).toEqual(Object.keys(built("release")));
});

test("what a held-out check builds in a subfolder does not stay in the cache", () => {
  const settings = `holdout = ['sh "$OUTSIDE/hidden.sh"']\n`;
  const repo = fixedRepo({ "crate/Cargo.toml": "", ".hardknock/config.toml": settings });
  const build = "out=crate/target/release; mkdir -p $out/.fingerprint $out/deps; touch $out/deps/held-out";
  writeFiles(repo.outside, { "hidden.sh": build });
  expect(repo.trial(TEST).verdict).toBe("improved");
  expect(repo.sh(`find ${repo.cache} -name deps`)).not.toBe("");
  expect(repo.sh(`find ${repo.cache} -name held-out`)).toBe("");
});
