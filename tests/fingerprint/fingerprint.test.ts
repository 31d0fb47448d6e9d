import { expect, test } from "vitest";
import { describeDrift, takeFingerprint } from "../../src/fingerprint/fingerprint.ts";

const take = (changes) =>
  takeFingerprint({
    files: { id: async () => undefined },
    folder: "",
    command: "npm test",
    toolchain: { node: "20.20.2" },
    installed: {},
    declared: [],
    envFiles: new Map(),
    checkout: "/project",
    ...changes,
  });

test("two fingerprints differ part by part, and in words", async () => {
  const [before, after] = await Promise.all([take({}), take({ toolchain: { node: "22.22.0" } })]);
  expect(before.digest).not.toBe(after.digest);
  expect(before.parts.command.digest).toBe(after.parts.command.digest);
  expect(describeDrift(before.parts, after.parts)).toEqual(["node 20.20.2 -> 22.22.0"]);
});

test("a secret counts only as set, and any other value by its digest", async () => {
  const withEnv = (variables) => take({ envFiles: new Map([[".env", variables]]) }).then(({ digest }) => digest);
  expect(await withEnv({ API_KEY: "one" })).toBe(await withEnv({ API_KEY: "two" }));
  expect(await withEnv({ API_KEY: "one" })).not.toBe(await withEnv({}));
  expect(await withEnv({ MODE: "one" })).not.toBe(await withEnv({ MODE: "two" }));
});
