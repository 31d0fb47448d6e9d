import { expect, test } from "vitest";
import { addLesson } from "../../support/lessons.ts";
import { makeRepo } from "../../support/repo.ts";
import { expectRewriteIsNotProven, REWRITES } from "../../support/rewriting.ts";

test.each(REWRITES)("`%s` is not proven", (prefer, file) => expectRewriteIsNotProven(prefer, file));

test("what given and the check change, or prefer puts back, is not held against prefer", () => {
  const claim = {
    given: "echo broken | tee lock > state",
    avoid: "true",
    prefer: "echo sound > lock",
    check: "grep -q sound lock && echo checked >> log",
  };
  expect(addLesson(makeRepo({ lock: "sound\n", state: "", log: "" }), claim).status).toBe("proven");
});
