import { describe, expect, test } from "vitest";
import { fixedRepo, hasMounts, makeRepo, notice, TIERS, writeFiles } from "../support/repo.ts";

describe.each(TIERS)("the user's own build, %s", (tier) => {
  test("make builds only what differs from it, and each side gets its own program", () => {
    const repo = makeRepo(
      {
        ".gitignore": "*.o\napp\n",
        Makefile: 'app: a.o b.o\n\tcat a.o b.o >app\n%.o: %.c\n\tcp $< $@; echo $< >>"$$OUTSIDE/built"\n',
        "a.c": "bad\n",
        "b.c": "other\n",
      },
      { tier },
    );
    const trial = () => repo.trial("make && grep -q good app").verdict;
    repo.write({ "a.c": "good\n" }).sh('make; rm "$OUTSIDE/built"');
    const before = repo.state();
    expect(trial()).toBe("improved");
    expect(repo.state()).toEqual(before);
    // The warm baseline's file is now older than this build, and the checkout's is newer.
    repo.sh('touch a.c; make; rm "$OUTSIDE/built"');
    expect(repo.write({ "a.c": "worse\n" }).trial("make && ! grep -q good app").verdict).toBe("unchanged");
    expect(repo.sh('sort -u "$OUTSIDE/built"')).toBe("a.c");
  });

  test("TypeScript's record of a build is dropped where its output is missing", () => {
    const record = { options: { outDir: "../../dist" } };
    const repo = fixedRepo({ ".gitignore": "node_modules\ndist\n" }, { tier });
    repo.write({ "node_modules/.cache/app.tsbuildinfo": record });
    expect(repo.trial("test ! -s node_modules/.cache/app.tsbuildinfo").verdict).toBe("unchanged");
    expect(repo.write({ "dist/a.js": "" }).trial("test -s node_modules/.cache/app.tsbuildinfo").verdict).toBe(
      "unchanged",
    );
  });

  test("the sandbox gets code, build output and sibling packages, and no secret", () => {
    const manifest = { dependencies: { lib: "file:../lib", notes: "file:../notes" } };
    const skips = 'require("node:test")("a", { skip: !require("fs").existsSync("dev.db") }, () => {})';
    const repo = fixedRepo({ ".gitignore": "dist\n*.db\n", "package.json": manifest, "a.test.js": skips }, { tier });
    repo.write({ "dist/a.js": "", "dist/.env": "A=1", "dev.db": "" });
    writeFiles(repo.outside, { "lib/package.json": {}, "lib/.env": "A=1", "notes/a": "" });
    const reads = "test -e dist/a.js && test -s ../lib/package.json && ! touch ../lib/new";
    const hides = "test ! -e dev.db -a ! -e dist/.env -a ! -e ../notes/a && ! grep -q A ../lib/.env";
    const result = repo.trial(`${reads} && ${hides} && node --test`, ["--sandbox"]);
    expect(result).toMatchObject({ reasonCode: "files-left-out", grid: { "new/new": { passed: 1 } } });
    expect(notice(result, "needed-left-out")).toContain("dev.db");
  });
});

test.runIf(hasMounts)("a build folder beside the checkout is built in by each side, and stays as it was", () => {
  const repo = fixedRepo();
  writeFiles(repo.outside, { "build/Makefile": "out: ../project/value.txt\n\tcp $< $@\n" });
  repo.sh("make -C ../build");
  const before = repo.at(`${repo.outside}/build`).state();
  expect(repo.trial("make -C ../build && grep -q good ../build/out && touch ../build/new").verdict).toBe("improved");
  expect(repo.at(`${repo.outside}/build`).state()).toEqual(before);
});

test.runIf(hasMounts)("Cargo builds on top of the user's target, and never runs a program of another tree", () => {
  const lib = (n) => ({ "src/lib.rs": `pub fn n() -> u32 { ${n} }\n` });
  const repo = makeRepo({
    ".gitignore": "target\n",
    "Cargo.toml": '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\ntest = false\n',
    "tests/t.rs":
      '#[test] fn t() { std::fs::write(std::env::var("OUTSIDE").unwrap() + "/n" + &p::n().to_string(), "").unwrap() }',
    ...lib(1),
  });
  repo.sh("cargo test -q --offline");
  repo.commit();
  // A new command each time keeps Dojo from reusing the baseline's result.
  let trials = 0;
  /** Which versions ran, and how many runs compiled anything. */
  const trial = (...flags) => {
    repo.sh('rm -f "$OUTSIDE"/n? "$OUTSIDE/log"');
    expect(repo.trial(`cargo test --offline 2>>"$OUTSIDE/log" # ${trials++}`, flags)).toMatchObject({
      isolation: "mounted",
    });
    return repo.sh('cd "$OUTSIDE"; echo n? $(grep -c Compiling log)');
  };
  repo.write(lib(2)).sh("cargo test -q --offline");
  const before = repo.state();
  expect(trial("--repeat", "2")).toBe("n1 n2 1");
  expect(trial()).toBe("n1 n2 0");
  expect(repo.state()).toEqual(before);
  repo.sh(
    "git stash -q; git checkout -qb three; sed -i s/1/3/ src/lib.rs; git commit -qam three; git checkout -q main",
  );
  repo.sh("git stash pop -q; touch -t 200001010000 src/lib.rs");
  expect(trial("--candidate", "three")).toBe("n1 n3 1");
  // The reality goes back to a file whose time in the checkout is older than what it has just built.
  expect(trial()).toBe("n1 n2 1");
  repo.write(lib(4)).sh("cargo test -q --offline");
  expect(trial()).toBe("n1 n4 1");
});
