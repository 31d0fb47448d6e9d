import { expect, test } from "vitest";
import { verify } from "../../support/lessons.ts";
import { BUGGY, makeRepo, TEST } from "../../support/repo.ts";

test("a solve's lesson is a candidate until its patch is in the checkout, even if put there by hand", () => {
  const repo = makeRepo(BUGGY);
  const { lesson } = JSON.parse(
    repo.dojo(["solve", "Be good", "--json", "--no-sandbox", "--agent", "echo good > value.txt", "--", TEST]).stdout,
  );
  expect(lesson.status).toBe("candidate");
  expect(verify(repo, lesson.id)).toMatchObject({
    exit: 3,
    status: "candidate",
    finding: expect.stringContaining("dojo apply"),
  });
  repo.write({ "value.txt": "another fix\n" });
  expect(repo.ask(["lesson", "list"])).toMatchObject([{ status: "candidate" }]);
  repo.commit({ "value.txt": "good\n" });
  expect(repo.ask(["lesson", "list"])).toMatchObject([{ status: "proven", confidence: expect.any(Number) }]);
});
