import { readFileSync } from "node:fs";
import fc from "fast-check";
import { stringify as toToml } from "smol-toml";
import { describe, expect, test, vi } from "vitest";
import { stringify as toYaml } from "yaml";
import { readSchedules } from "../../src/app/jobs/read-schedules.ts";
import { parseFixtureRef, rangeIn } from "../../src/chaos/fixture-ref.ts";
import { CLIENT_KINDS } from "../../src/clients/index.ts";
import { applySettingsEdit, readSettings } from "../../src/clients/settings/merge.ts";
import { parseSettings } from "../../src/config/parse.ts";
import { parseTasks } from "../../src/config/tasks.ts";
import { parseBytes } from "../../src/config/values.ts";
import { parseDurationMs } from "../../src/core/duration.ts";
import { compose } from "../chaos/support.ts";
import { scratchFolder, writeFiles } from "../support/repo.ts";
import { damaged, holds, jumble, outcomeOf } from "./support.ts";

const TOML_PIECES = [
  "\n",
  "\r",
  '"',
  "[",
  "]",
  "{",
  "=",
  ".",
  "#",
  "1",
  "inf",
  "\u00a0",
  "{{a}}",
  "__proto__",
  "\n[a]\n",
];
const TASKS = '[[task]]\nname = "a"\ntask = "b"\nchaos = ["c"]\n[[task]]\ntask = "d"\nrequire = "unchanged"\n';
const FIXTURE = `include = ["locale:name={{a}}"]
[parameters]
a = "C"
b = { default = 2 }
[limits]
bytes = "1MB"
[[service]]
name = "s"
start = "serve {{a}}"
exports = { A = "b" }
[[fault]]
kind = "tool"
action = "fail"
name = "curl"
first = "{{b}}"
`;
const readFixture = (mine) => compose("mine", { mine });
const FILES = [
  ["settings", readFileSync(".hardknock.example/config.toml", "utf8").replace(/^#.*\n|^\n/gm, ""), parseSettings],
  ["tasks", TASKS, (text) => parseTasks(text, "tasks.toml")],
  ["a fixture", FIXTURE, readFixture],
];

describe.each(FILES)("%s", (_, sound, read) => {
  test("with damage anywhere, it is read or refused by its file's name", () => {
    expect(outcomeOf(() => read(sound)).refusal).toBeUndefined();
    holds(
      fc.property(damaged(sound, TOML_PIECES), (text) => {
        expect(outcomeOf(() => read(text)).refusal ?? ".toml").toMatch(/\.toml|^mine needs|service/);
      }),
    );
  });

  test("with any value for a key, it is read or refused in one short line", () => {
    const values = [
      "1",
      "-1",
      "nan",
      "1e999",
      "true",
      '""',
      '"constructor"',
      "[]",
      "[[]]",
      "[1]",
      "{}",
      "{a=1}",
      "2020-01-01",
    ];
    const lines = sound.split("\n");
    holds(
      fc.property(fc.nat(lines.length - 1), fc.constantFrom(...values), (at, value) => {
        const text = lines.with(at, lines[at].replace(/= .*/, `= ${value}`)).join("\n");
        expect(outcomeOf(() => read(text)).refusal ?? "").toMatch(/^(?!.*(?:undefined|\[object)).{0,200}$/);
      }),
    );
  });

  test.each([
    ["over 256 kB", "#".repeat(262_145)],
    ["excessively nested", `a = ${"[".repeat(100_000)}`],
    ["nests more than 64 levels", `a${".a".repeat(10_000)} = 1`],
  ])("is refused: %s", (cause, text) => {
    expect(outcomeOf(() => read(text)).refusal).toContain(cause);
  });
});

test.each([
  ["fill in over 256 kB", `description = "${"{{a}}".repeat(300)}"\n[parameters]\na = "${"x".repeat(1000)}"`],
  ["more than 100 parameters", `[parameters]\n${Array.from({ length: 101 }, (_, n) => `a${n} = 1\n`).join("")}`],
  ["over 32000 characters", `include = ["locale:name=${"a".repeat(32_000)}"]`],
])("a fixture is refused: %s", (cause, text) => {
  expect(outcomeOf(() => readFixture(text)).refusal).toContain(cause);
});

test("any spec gives a rising, finite range, no range, or a refusal", () => {
  const end = jumble(["0", "1", "25", ".", "ms", "s", "kB", "e9"], 3);
  holds(
    fc.property(end, end, jumble(["/", "0", "5", ",n=", ":"], 2), (from, to, rest) => {
      const {
        from: low = 0,
        to: high = 1,
        step = 1,
      } = outcomeOf(() => rangeIn([parseFixtureRef(`a:n=1${from}..2${to}${rest}`)])).value?.range ?? {};
      expect(low < high && step > 0 && Number.isFinite(high + step)).toBe(true);
    }),
  );
});

test("a time is the sum of its terms, and a size is its amount of its unit", () => {
  const term = (units) => fc.tuple(fc.nat(9999), fc.constantFrom("", " "), fc.constantFrom(...Object.entries(units)));
  const typed = ([amount, gap, [unit]]) => `${amount}${gap}${unit}`;
  const worth = ([amount, , [, factor]]) => amount * factor;
  const times = fc.array(term({ ms: 1, s: 1e3, m: 6e4, H: 3.6e6, d: 8.64e7 }), { minLength: 1, maxLength: 4 });
  holds(
    fc.property(times, term({ B: 1, kB: 1e3, MB: 1e6, gb: 1e9, KiB: 1024, MiB: 2 ** 20 }), (terms, size) => {
      expect(parseDurationMs(terms.map(typed).join(""))).toBe(terms.reduce((sum, each) => sum + worth(each), 0));
      expect(parseBytes(typed(size))).toBe(worth(size));
    }),
  );
});

test("any text is a finite time or size, or none", () => {
  holds(
    fc.property(jumble(["1", "9".repeat(400), ".", "-", " ", "s", "b", "e", "constructor"], 3), (text) => {
      for (const amount of [parseDurationMs(text) ?? 0, parseBytes(text) ?? 0])
        expect(amount >= 0 && Number.isFinite(amount)).toBe(true);
    }),
    400,
  );
});

test("any schedule runs an unattended command at a later time, or is refused", () => {
  const root = scratchFolder();
  vi.stubEnv("XDG_CONFIG_HOME", root);
  const cron = fc.oneof(
    fc.constant("0 3 * * *"),
    damaged("*/5 3 1-9 * MON", ["*", "/", "0", "99", "L", "#", ",", " ", ":"]),
  );
  const run = jumble([" ", " --stale", "; gc", " > a", "$(gc)", " '", "x"], 2).map((rest) => `sync${rest}`);
  holds(
    fc.property(cron, run, (cron, run) => {
      writeFiles(root, { ".hardknock/config.toml": toToml({ schedules: [{ name: "a", cron, run }] }) });
      const start = new Date();
      for (const { args, nextAfter } of outcomeOf(() => readSchedules(root)).value ?? []) {
        expect(args[0]).toBe("sync");
        expect(Number(nextAfter(start) ?? Number.POSITIVE_INFINITY)).toBeGreaterThan(Number(start));
      }
    }),
    80,
  );
});

describe.each([
  ["gemini", 0, (value) => `${JSON.stringify(value, null, 2)}\n`, `{"a":${"[".repeat(100_000)}`, '{\n"a":\u00a0x}'],
  ["codex", 1, toToml, `a${".a".repeat(10_000)} = 1`, "\na =\u00a01"],
  [
    "hermes",
    0,
    (value) => toYaml(value, { aliasDuplicateObjects: false }),
    `a: ${"[".repeat(70)}${"]".repeat(70)}`,
    "b: 1\na:\u00a01\nc: 1",
  ],
])("the settings of %s", (client, at, write, deep, pasted) => {
  const edit = CLIENT_KINDS[client].settingsEdits(
    { argv: ["node", "/dojo.js"], hookLine: `dojo hook ${client}` },
    "/none",
  )[at];

  test("keep what they held when connected, and are restored to the byte", () => {
    const text = jumble(["a", " ", "\n", '"', "#", "//", "[", "}", ",", ": ", "é", "[mcp_servers.dojo]"], 4);
    const table = (value) =>
      fc.dictionary(fc.constantFrom("a", "b c", "d.e"), value, { minKeys: 1, noNullPrototype: true });
    const value = fc.oneof(text, fc.nat(), fc.array(text, { maxLength: 2 }), table(text));
    const settings = fc.tuple(table(value), fc.subarray(["hooks", "mcpServers", "mcp_servers"]), table(table(text)));
    holds(
      fc.property(settings, fc.constantFrom("\n", "\r\n"), ([own, shared, inner], eol) => {
        const before = write({ ...own, ...Object.fromEntries(shared.map((key) => [key, inner])) }).replaceAll(
          "\n",
          eol,
        );
        const after = applySettingsEdit(edit, before, true);
        expect(after).toContain("dojo.js");
        expect(readSettings(edit.path, after)).toMatchObject(readSettings(edit.path, before));
        expect(applySettingsEdit(edit, after, true)).toBe(after);
        expect(applySettingsEdit(edit, after, false)).toBe(before);
      }),
      client === "hermes" ? 12 : 50,
    );
  });

  test("are refused when too large, too deep or pasted", () => {
    expect(() => applySettingsEdit(edit, "1".repeat(262_145), true)).toThrow("over 256 kB");
    expect(() => applySettingsEdit(edit, deep, true)).toThrow("nests more than 64 levels");
    expect(() => applySettingsEdit(edit, pasted, true)).toThrow(/^line 2: .*no-break space/);
  });
});
