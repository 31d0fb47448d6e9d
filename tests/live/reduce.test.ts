import fc from "fast-check";
import { expect, test } from "vitest";
import { minimize } from "../../src/app/reduce/minimize.ts";
import { ADDS, ADDS_ZERO, check, NODE_TEST } from "../support/projects.ts";
import { makeRepo } from "../support/repo.ts";

const lib = ({ top = "one", add = "a - b", negate = "-a", end = "two" }) => ({
  "lib.js": `// ${top}\r\n\nexports.add = (a, b) => ${add};\n\nexports.negate = (a) => ${negate};\n\n// ${end}`,
});
const repoWith = (source, checks) =>
  makeRepo({
    ...lib(source),
    ...NODE_TEST.tests("add", checks),
    ...NODE_TEST.tests("negate", [check("negates", "negate(2)", -2)]),
  });

test("an improvement is reduced to the hunks that it needs, with its tests, as a patch that Git applies", () => {
  const repo = repoWith({}, [ADDS_ZERO]);
  const tests = NODE_TEST.tests("add", [ADDS_ZERO, ADDS]);
  repo
    .write({
      ...lib({ top: "1", add: 'require("./sum.js")(a, b)', end: "2" }),
      "sum.js": "module.exports = (a, b) => a + b;\n",
      "unused.js": "",
      ...tests,
    })
    .trial("node --test");
  const { stdout, stderr, status } = repo.dojo(["reduce"]);
  expect(status).toBe(0);
  expect(stderr).toMatch(
    /kept +2 of 5 source hunks: lib.js:3, sum.js\nno test notices +lib.js:1, lib.js:7, unused.js\nits own trial +improved/,
  );
  repo.write({ "../reduced.patch": stdout }).sh("git checkout -q .; git clean -qf; git apply ../reduced.patch");
  expect([repo.read("lib.js"), repo.read("test/add.test.js")]).toEqual([
    lib({ add: 'require("./sum.js")(a, b)' })["lib.js"],
    tests["test/add.test.js"],
  ]);
});

test("a hunk that only another test needs is kept", () => {
  const repo = repoWith({ negate: "exports.add(0, a)" }, [ADDS]);
  repo.write(lib({ top: "1", add: "a + b" })).trial("node --test");
  expect(repo.json(["reduce"])).toMatchObject({
    kept: [{ line: 3 }, { line: 5 }],
    unnoticed: [{ line: 1 }],
    confirmed: true,
  });
});

test("a regression is reduced to the hunk that causes it", () => {
  const repo = repoWith({}, [ADDS]);
  repo.write(lib({ top: "1", add: "a + b", negate: "a" })).trial("node --test");
  expect(repo.json(["reduce"])).toMatchObject({
    kept: [{ line: 5 }],
    unnoticed: [{ line: 1 }],
    trial: { verdict: "regressed" },
  });
});

test("a trial that found no difference cannot be reduced", () => {
  const repo = repoWith({}, [ADDS_ZERO]);
  repo.write(lib({ top: "1" })).trial("node --test");
  expect(repo.json(["reduce"])).toMatchObject({ status: 2, error: { code: "irreducible" } });
});

test("minimize finds exactly the items that are needed", async () => {
  const items = Array.from({ length: 40 }, (_, n) => n);
  const finds = async (needed) =>
    expect(await minimize(items, async (subset) => needed.every((item) => subset.includes(item)))).toEqual(needed);
  await fc.assert(
    fc.asyncProperty(fc.subarray(items, { minLength: 1 }), async (needed) => void (await finds(needed))),
    { seed: 1 },
  );
});
