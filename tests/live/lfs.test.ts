import { expect, test } from "vitest";
import { BUGGY, makeRepo, TEST, TIERS } from "../support/repo.ts";

test.each(TIERS)(
  "Git LFS files have their content in both arms, and the user's LFS store gains nothing, %s",
  (tier) => {
    const repo = makeRepo(null, { tier });
    repo.sh("git lfs install --skip-repo; git lfs track value.txt big.bin");
    repo.commit({ ...BUGGY, "big.bin": "large\n" }).write({ "value.txt": "good\n" });
    const before = repo.state();
    expect(repo.trial(`grep -q large big.bin && ${TEST}`)).toMatchObject({
      verdict: "improved",
      isolation: tier,
      notices: [],
    });
    expect(repo.state()).toEqual(before);
    repo.sh("git checkout -q .");
    repo.dojo(["apply"]);
    expect(repo.read("value.txt")).toBe("good\n");
  },
);
