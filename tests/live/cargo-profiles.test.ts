import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRepo } from "../support/repo.ts";

const crate = (value: number) => ({ "src/lib.rs": `pub fn value() -> u8 { ${value} }\n` });
const PROJECT = {
  ".gitignore": "target\nCargo.lock\n",
  "Cargo.toml":
    '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ntest = false\ndoctest = false\n[profile.quick]\ninherits = "dev"\n',
  "tests/value.rs": "#[test]\nfn is_two() { assert_eq!(app::value(), 2); }\n",
};
const platform = /^host: (.*)/m.exec(execSync("rustc -vV").toString())?.[1];

test.each([
  ["--release", {}],
  [`--profile quick --target ${platform}`, {}],
  ["--release", { ".hardknock/config.toml": 'setup = "true"\n' }],
])("cargo test %s compiles each arm once, with the settings %j", (flags, settings) => {
  const repo = makeRepo({ ...PROJECT, ...settings, ...crate(1) }).write(crate(2));
  const log = join(repo.outside, "cargo.log");
  const command = `cargo test ${flags} 2>> ${log}`;
  const linesWith = (word: string): number => readFileSync(log, "utf8").split(word).length - 1;
  expect(repo.trial(command).verdict).toBe("improved");
  expect(linesWith("Finished")).toBeGreaterThan(4);
  expect(linesWith("Compiling")).toBe(2);
  expect(repo.write(crate(3)).trial(command).verdict).toBe("failing");
});
