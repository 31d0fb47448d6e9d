import { expect, test } from "vitest";
import { movePackageMap } from "../../../src/ecosystems/node/plug-and-play.ts";

const entry = (location) => `"packageLocation": "${location}",\\\n`;
const ZIP = ".yarn/berry/cache/dep.zip/node_modules/dep/";
const VIRTUAL = "./.yarn/__virtual__/dep-virtual-1";

test.each([
  ["the global cache", `../../${ZIP}`, `../../../o\\'hara/${ZIP}`],
  ["the global cache, with peers", `${VIRTUAL}/3/${ZIP}`, `${VIRTUAL}/4/o\\'hara/${ZIP}`],
  ["the project", "./", "./"],
  ["a workspace", "./packages/lib/", "./packages/lib/"],
  ["a workspace, with peers", `${VIRTUAL}/1/packages/lib/`, `${VIRTUAL}/1/packages/lib/`],
])("a reality's Plug'n'Play map leads to a package in %s", (_, location, moved) => {
  const map = { path: ".pnp.cjs", origin: "/home/o'hara/code/app" };
  expect(movePackageMap(entry(location), map, "/home/cache/slot/app")).toBe(entry(moved));
});
