import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { expect, test } from "vitest";
import { PROJECT } from "../support/repo.ts";

test("Node accepts the hook's compiled code, which holds the functions of everyday events and little else", () => {
  const source = readFileSync(join(PROJECT, "dist/hook.cjs"), "latin1");
  const cachedData = readFileSync(join(PROJECT, "dist/hook.cache"));
  const withoutRunning = new Script(source).createCachedData();
  expect(new Script(source, { filename: "hook", cachedData }).cachedDataRejected).toBe(false);
  expect(cachedData.length).toBeGreaterThan(2 * withoutRunning.length);
  // Each 100 kB adds about half a millisecond to every tool call of an agent.
  expect(source.length + cachedData.length).toBeLessThan(1_000_000);
});
