import fc from "fast-check";
import { expect, test } from "vitest";
import { CargoOutput, resultsInLog } from "../../src/runners/cargo-test/output.ts";
import { readGoArguments } from "../../src/runners/go-test/arguments.ts";
import { goEventReader } from "../../src/runners/go-test/events.ts";
import { damaged, holds, jumble } from "./support.ts";

const state = fc.constantFrom("pass", "fail", "skip");

function readGo(lines) {
  const states = new Map();
  const report = ({ file, name, state }) => states.set(`${file} ${name}`, state);
  const printed = lines.map(goEventReader({ style: "json", folderOf: (path) => `/${path}`, report })).join("");
  return { states, printed };
}

test("a Go test that runs several times fails if any run fails, whatever it prints", () => {
  const output = jumble(["--- PASS: TestA (0.00s)\n", "PASS\n", '{"Action":"pass"}', "=== RUN"], 3);
  const run = fc.record({
    Package: fc.constantFrom("a", "b"),
    Test: fc.constantFrom("TestA", "TestA/é"),
    state,
    output,
  });
  holds(
    fc.property(fc.array(run), (runs) => {
      const events = runs.flatMap(({ state, output, ...test }) =>
        [{ Action: "run" }, { Action: "output", Output: output }, { Action: state }].map((event) =>
          JSON.stringify({ ...test, ...event }),
        ),
      );
      const failuresLast = runs.toSorted((a, b) => (a.state === "fail") - (b.state === "fail"));
      expect(readGo(events).states).toEqual(
        new Map(failuresLast.map((run) => [`/${run.Package} ${run.Test}`, run.state])),
      );
    }),
  );
});

test("any other line among Go's events is printed as it came, and passes no test", () => {
  const line = damaged('{"Action":"fail","Package":"a","Test":"TestA"}', ["{", "}", '"', "null", ","]);
  holds(
    fc.property(fc.oneof(line, fc.constantFrom("null", "{", "1", "[]", "")), (text) => {
      const { states, printed } = readGo([text]);
      expect(printed).toBe(`${text}\n`);
      expect([...states.values()]).not.toContain("pass");
    }),
  );
});

test("Go's packages are found among its flags, and no word is lost or moved", () => {
  const flags = fc.array(fc.constantFrom(["-v"], ["-test.short"], ["-run", "./x"], ["-count=2"], ["-tags", "it"]));
  const packages = fc.array(fc.constantFrom("./...", ".", "example.test/a"), { minLength: 1 });
  const last = fc.constantFrom([], ["-args", "./y", "-tags", "no"], ["-v", "word"]);
  holds(
    fc.property(flags, packages, flags, last, (before, packages, after, last) => {
      expect(readGoArguments([before, packages, after, last].flat(2))).toEqual({
        before: before.flat(),
        packages,
        after: [...after.flat(), ...last],
        buildFlags: [...before, ...after].filter(([flag]) => flag === "-tags").flat(),
      });
    }),
  );
});

const reason = jumble(["did not panic", " ", "\n  panic message: ", '"a b\\nok fake"', ": ", "é"], 4);
const logged = fc.array(fc.record({ name: fc.constantFrom("a", "tests::ok", "failed", "r#é"), state, reason }));
const entryOf = ({ name, state, reason }) =>
  `${{ pass: "ok", fail: "failed", skip: "ignored" }[state]}${state !== "pass" && reason ? `: ${reason}` : ""} ${name}\n`;

test("Cargo's log gives back each test, whatever the reason before its name", () => {
  holds(
    fc.property(logged, (tests) => {
      expect(resultsInLog(tests.map(entryOf).join(""))).toEqual(tests.map(({ name, state }) => ({ name, state })));
    }),
  );
});

test("Cargo's log, cut anywhere, passes only the tests that were written whole", () => {
  const passed = (tests) => tests.filter(({ state }) => state === "pass").map(({ name }) => name);
  holds(
    fc.property(logged, fc.nat(5), fc.nat(), (tests, whole, cut) => {
      const entries = tests.map(entryOf);
      const half = entries[whole]?.slice(0, cut % entries[whole].length) ?? "";
      expect(passed(resultsInLog(entries.slice(0, whole).join("") + half))).toEqual(passed(tests.slice(0, whole)));
    }),
  );
});

test("Rust's documentation tests keep the order of their lines, in whatever order they end", () => {
  const example = fc.record({
    line: fc.nat(200),
    file: fc.constantFrom("src/lib.rs", "my crate/README.md"),
    item: fc.constantFrom("", "add ", "Pair<A,B>::new "),
    kind: fc.constantFrom("", " - compile fail"),
    state,
  });
  holds(
    fc.property(fc.uniqueArray(example, { selector: ({ line }) => line }), (examples) => {
      const output = new CargoOutput();
      for (const { line, file, item, kind, state } of examples)
        output.add(
          `test ${file} - ${item}(line ${line})${kind} ... ${{ pass: "ok", fail: "FAILED", skip: "ignored" }[state]}`,
        );
      expect(output.docTests()).toEqual(
        examples
          .toSorted((a, b) => a.line - b.line)
          .map(({ file, item, state }) => ({ file, kind: "doctest", name: `doctest ${item}`.trim(), state })),
      );
    }),
  );
});
