import { expect, test } from "vitest";
import { setsSharedState } from "../../src/crossing/shared-state.ts";

const OLD =
  'const lib = require("../lib");\nimport { check } from "./kit";\nfrom app import calc\nprocess.env.TZ = "UTC";\n';

test.each([
  ["assert.equal = () => {};", true],
  ['require("../lib").add = () => 3;', true],
  ['  lib["add"] = other', true],
  ["Object.assign(check, { equal() {} });", true],
  ['setattr(calc, "add", fake)', true],
  ['monkeypatch.setattr(calc, "add", fake)', false],
  ["const own = {}; own.a = 1;", false],
  ["assert.ok(lib.a === 1 && lib.b == 2 && lib.c >= 3);", false],
])("adding `%s` sets shared state: %s", (line, expected) => {
  expect(setsSharedState(OLD, `${OLD}${line}\n`)).toBe(expected);
});
