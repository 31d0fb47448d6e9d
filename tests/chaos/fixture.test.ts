import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { linesOf } from "../../src/chaos/library.ts";
import { BUILT_IN, complaintOf, compose } from "./support.ts";

const TOOL = '[[fault]]\nkind = "tool"\naction = "fail"\nname = "curl"\n';
const service = (name, start = name) => `[[service]]\nname = "${name}"\nstart = "${start}"\n`;
const complaintAbout = (text, lenient = false) => complaintOf(() => compose("mine", { mine: text }, lenient));

test.each([...BUILT_IN.keys()])("%s is sound", (name) => {
  expect(compose(name, {}, true).chaos.faults).toHaveLength(1);
});

describe("a mistake is named by file, line, key and nearest valid value", () => {
  test.each([
    [TOOL.replace('"tool"', '"tol"'), ':2: "kind" cannot be "tol". Did you mean "tool"?'],
    [TOOL.replace('"fail"', '"hung"'), ':3: "action" cannot be "hung". Did you mean "hang"?'],
    [`${TOOL}${TOOL}frist = 2`, ':9: there is no key "frist". Did you mean "first"?'],
    [TOOL.replace("fault", "faults"), ':1: there is no key "faults". Did you mean "fault"?'],
    [TOOL.replace("[[fault]]", "[fault]"), "It takes tables, each headed [[fault]]."],
    [TOOL.replace('kind = "tool"\n', ""), ':1: "kind" is missing. It takes one of tool, tcp'],
    [TOOL.replace('action = "fail"\n', ""), ':1: "action" is missing. It takes one of fail, slow'],
    [`${TOOL}delay = 200`, ':5: "delay" cannot be 200. It takes a time'],
    [
      `[parameters]\ncount = 1\n${TOOL}first = "{{cont}}"`,
      ':7: "first" names no parameter: {{cont}}. Did you mean "count"?',
    ],
    [`[parameters]\nn = { defualt = 1 }\n${TOOL}`, ':2: there is no key "defualt". Did you mean "default"?'],
    [`${service("db")}ready_lne = "up"`, ':4: there is no key "ready_lne". Did you mean "ready_line"?'],
    ['\ninclude = ["flaky-tol"]', ':2: in "include": There is no fixture "flaky-tol". Did you mean "flaky-tool"?'],
    ['include = ["flaky-tool"]', ':1: in "include": flaky-tool needs its parameter "name"'],
    ['include = ["mine"]', "includes itself"],
    ['description = "nothing yet"', " does nothing"],
  ])("%j", (text, expected) => {
    for (const lenient of [false, true]) {
      expect(complaintAbout(text, lenient)).toMatch(/^\.hardknock\/chaos\/mine\.toml/);
      expect(complaintAbout(text, lenient)).toContain(expected);
    }
  });

  test.each([
    ["flaky-tol", 'Did you mean "flaky-tool"?'],
    ["flaky-tool:nme=curl", 'chaos/flaky-tool.toml has no parameter "nme". Did you mean "name"?'],
    ["flaky-tool", "Write flaky-tool:name=VALUE."],
    ["flaky-tool:name=", 'The parameter "name" of flaky-tool cannot be ""'],
    ["kill-restart:signal=SIGTERM", 'Did you mean "TERM"?'],
    ["client-load:method=post", 'Did you mean "POST"?'],
    ["kill-restart:service=db", 'needs the service "db"'],
  ])("%s", (typed, expected) => {
    expect(complaintOf(() => compose(typed))).toContain(expected);
  });
});

describe("bounds", () => {
  test("every fixture has all four caps", () => {
    expect(compose("locale").chaos.limits).toEqual({ timeMs: 3_600_000, faults: 10_000, connections: 512, bytes: 4e9 });
  });

  test.each([
    ["time", '"1h"', '"61m"'],
    ["time", '"1ms"', '"0s"'],
    ["faults", 100_000, 100_001],
    ["connections", 4096, 4097],
    ["bytes", '"64GB"', '"65GB"'],
  ])("%s may be %s and not %s", (key, most, beyond) => {
    expect(complaintAbout(`[limits]\n${key} = ${most}\n${TOOL}`)).toBe("no complaint");
    expect(complaintAbout(`[limits]\n${key} = ${beyond}\n${TOOL}`)).toContain(`:2: "${key}" cannot be ${beyond}`);
  });

  test.each([
    ["client-load:concurrency=513", "the limit on connections is 512"],
    ["client-load:requests=10001", "the limit on faults is 10000"],
    ["cpu-contention:workers=65", "from 0 to 64"],
    ["flaky-tool:name=a,probability=1.5", "from 0 to 1"],
    ["flaky-tool:name=../a", "with no folder"],
    ["clock-offset:offset=+20000d", "up to 50 years"],
    ...["/a", "~/a", "../a", "a/../../b", "."].map((path) => [`missing-file:path=${path}`, "inside the repository"]),
  ])("%s is refused", (typed, expected) => {
    expect(complaintOf(() => compose(typed))).toContain(expected);
  });

  test("includes cannot multiply without end", () => {
    expect(complaintAbout(`include = ${JSON.stringify(Array(32).fill("locale"))}`)).toContain("more than 32 fixtures");
  });
});

describe("composition", () => {
  test("faults add up, parameters pass through an include, and the includer's limits win", () => {
    const mine = 'include = ["hanging-tool:name={{tool}}"]\n[parameters]\ntool = "git"\n[limits]\ntime = "2m"';
    const { chaos, own } = compose(["mine:tool=curl", "locale"], { mine });
    expect(chaos).toMatchObject({ faults: [{ name: "curl" }, { kind: "locale" }], limits: { timeMs: 120_000 } });
    expect(own).toEqual(["mine"]);
  });

  test("an own fixture hides a built-in one, and can include it", () => {
    expect(compose("locale", { locale: 'include = ["locale:name=POSIX"]' }).chaos.faults).toEqual([
      { kind: "locale", name: "POSIX" },
    ]);
  });

  test("the repository's own services come first, in whatever order the fixtures are named", () => {
    const own = { db: service("db"), both: service("db") + service("app", "serve") };
    expect(linesOf(compose(["client-abort", "db"], own).chaos)).toEqual(["db", "npm start"]);
    expect(linesOf(compose(["client-abort", "both"], own).chaos)).toEqual(["db", "serve"]);
  });

  test.each([
    ["flaky-tool:name=a", undefined],
    ["client-abort", undefined],
    ["client-abort:abort=0.5", 10],
    ["flaky-tool:name=a,probability=0.5", 10],
    ["flaky-tool:name=a,probability=0.2", 14],
    ["flaky-tool:name=a,probability=0.01", 30],
    ["cpu-contention", 3],
  ])("%s repeats %s times", (typed, repeat) => {
    expect(compose(typed).repeat).toBe(repeat);
  });

  test("a variable can be set to nothing", () => {
    expect(compose("set-env:name=A,value=").chaos.faults).toEqual([{ kind: "variable", name: "A", value: "" }]);
  });
});

test.each(["two words", "it's", '"$HOME"', "a; echo b", "$(echo a)", "*", ""])(
  "%j stays one word in a shell line",
  (word) => {
    const mine = `[parameters]\nword = "x"\n${service("a", "printf '[%s]' {{word}} end")}`;
    const [line] = linesOf(compose(`mine:word=${word}`, { mine }).chaos);
    expect(execFileSync("sh", ["-c", line], { encoding: "utf8" })).toBe(`[${word}][end]`);
  },
);
