import { describe, expect, test } from "vitest";
import { sharedSteps, workingSteps } from "../../src/agent/recurring-steps.ts";

describe("recurring steps", () => {
  const ran = (command, more = {}) => ({
    type: "tool",
    actor: "1.1",
    call: { name: "shell", input: JSON.stringify({ command }) },
    ...more,
  });

  test("are an actor's commands that worked and did something", () => {
    const steps = ["cd a && ls", "make gen", "npm test -- a", "make gen", "make fmt"].map((line) => ran(line));
    const others = [ran("make bad", { failed: true }), ran("make other", { actor: "1.2" })];
    expect(workingSteps([...steps, ...others], "1.1", "npm test")).toEqual(["make gen", "make fmt"]);
  });

  test("are shared only in the same order", () => {
    expect(sharedSteps([..."dabxc"], [..."aybcd"])).toEqual([..."abc"]);
    expect(sharedSteps([..."ab"], [..."xy"])).toEqual([]);
  });
});
