import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withGoCache } from "../support/live.ts";
import { makeRepo, TIERS, writeFiles } from "../support/repo.ts";

const crate = (value, expected = 2) => ({
  "src/main.rs": `fn value() -> u8 { ${value} }\nfn main() { print!("{}", value()); }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_right() { assert_eq!(super::value(), ${expected}); }\n}\n`,
});
const CARGO = {
  ".gitignore": "target\nCargo.lock\n",
  "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
};
const goPackage = (value) => ({ "value.go": `package app\n\nfunc Value() int { return ${value} }\n` });
const GO = {
  "go.mod": "module app\n\ngo 1.20\n",
  "value_test.go":
    'package app\n\nimport "testing"\n\nfunc TestValue(t *testing.T) {\n\tif Value() != 2 {\n\t\tt.Fail()\n\t}\n}\n',
};

describe.each(TIERS)("%s", (tier) => {
  test("make never runs the user's build, nor one from an abandoned edit", () => {
    const program = (status) => ({ "main.c": `int main(void) { return ${status}; }\n` });
    const makefile = "test: build/app\n\tbuild/app\n\nbuild/app: main.c\n\tmkdir -p build && cc -o $@ $<\n";
    const repo = makeRepo({ ".gitignore": "build\n", Makefile: makefile, ...program(1) }, { tier });
    repo.write(program(0)).sh("make");
    const before = repo.state();
    expect(repo.trial()).toMatchObject({ verdict: "improved", command: "make test", isolation: tier });
    expect(repo.state()).toEqual(before);
    repo.write(program(2)).sh("touch -t 202001010000 main.c");
    expect(repo.trial("make test").verdict).toBe("failing");
  });

  test.each([
    ["in the repository", () => ({})],
    ["named by CARGO_TARGET_DIR", (repo) => ({ CARGO_TARGET_DIR: join(repo.outside, "target") })],
    [
      "named in Cargo's settings",
      (repo) => writeFiles(repo.env.HOME, { ".cargo/config.toml": `[build]\ntarget-dir = "${repo.outside}/target"\n` }),
    ],
  ])("cargo builds each arm itself, with the user's target folder %s", (_, place) => {
    const repo = makeRepo({ ...CARGO, ...crate(1) }, { tier });
    Object.assign(repo.env, place(repo));
    repo.write(crate(2)).sh("cargo test -q; cargo build -q");
    const target = repo.at(repo.sh('if [ -d target ]; then pwd; else echo "$OUTSIDE/target"; fi'));
    const before = target.state();
    expect(repo.trial()).toMatchObject({ verdict: "improved", command: "cargo test", isolation: tier });
    expect(target.state()).toEqual(before);
    expect(repo.sh("cargo run -q")).toBe("2");
    expect(repo.write(crate(3)).trial().verdict).toBe("failing");
  });

  test("go runs each pair for real, and never from its cache of results", () => {
    const repo = makeRepo({ ...GO, ...goPackage(1) }, { tier }).write(goPackage(2));
    withGoCache(repo);
    expect(repo.trial()).toMatchObject({ verdict: "improved", command: "go test ./...", isolation: tier });
    expect(repo.dojo(["show", "--logs"]).stdout).not.toContain("(cached)");
  });
});

test("a reality keeps its Cargo build cache between runs", () => {
  const repo = makeRepo({ ...CARGO, ...crate(1) }).write(crate(2));
  repo.trial("cargo test");
  const builds = repo.json(["show", "--logs"]).runs.filter(({ log }) => log.includes("Compiling"));
  expect(builds.map(({ pair }) => pair)).toEqual([1, 1]);
});

test("Rust's inline tests are crossed", () => {
  const repo = makeRepo({ ...CARGO, ...crate(1) });
  expect(repo.write(crate(1, 1)).trial().verdict).toBe("review");
  const untested = { "src/main.rs": crate(1)["src/main.rs"].replace(/#\[cfg[\s\S]*/, "") };
  expect(repo.commit(untested).write(crate(2)).trial().verdict).toBe("improved");
});
