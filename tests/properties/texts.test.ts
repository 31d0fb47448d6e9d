import fc from "fast-check";
import { expect, test } from "vitest";
import { callsInText, responseText } from "../../src/agent/builtin/text-calls.ts";
import { CLIENT_KINDS } from "../../src/clients/index.ts";
import { parseContextFile, withBlock, withoutBlock } from "../../src/context/context-file.ts";
import { digest } from "../../src/core/digest.ts";
import { readPatchText } from "../../src/git/patch-text.ts";
import { encodeRecord } from "../../src/lesson/encode-record.ts";
import { decodeRecord } from "../../src/lesson/schema.ts";
import { junitRecords, parseJunit } from "../../src/runners/junit.ts";
import { OutputScanner } from "../../src/runners/output-scanner.ts";
import { readRecords } from "../../src/runners/records.ts";
import { tapRecords } from "../../src/runners/tap.ts";
import { readLine } from "../../src/shell/read.ts";
import { CLIENTS, payloadsOf } from "../support/hooks.ts";
import { claim, event } from "../support/lessons.ts";
import { scratchFolder, writeFiles } from "../support/repo.ts";
import { damaged, holds, jumble, outcomeOf } from "./support.ts";

const anyJson = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom("constructor", "__proto__", [null], { toString: 1 }),
);
const results = (name) =>
  fc.array(fc.record({ name, state: fc.constantFrom("pass", "fail", "skip") }), { minLength: 1, maxLength: 6 });

/** An object with one of its values, at the top or just below, replaced. */
function altered(object) {
  const inner = (value) => (value?.constructor === Object && Object.keys(value).length > 0 ? [altered(value)] : []);
  return fc.oneof(
    ...Object.entries(object).map(([key, old]) =>
      fc.oneof(anyJson, ...inner(old)).map((value) => ({ ...object, [key]: value })),
    ),
  );
}

test("any shell line is read without an exception, and a command before it is never lost", () => {
  const pieces = [
    ..."\"'`(){}|&;<>\\\n #=*",
    "$(",
    "${",
    "$((",
    "<<a\n",
    "a",
    "if ",
    "; then ",
    "; fi",
    "eval ",
    "sh -c ",
  ];
  holds(
    fc.property(jumble(pieces, 16), (rest) => {
      const { commands } = readLine(`first 1\n${rest}`, { cwd: "/", home: "/", env: {} });
      expect(commands[0].args).toMatchObject([{ text: "1" }]);
    }),
    500,
  );
});

const patchOf = (lines) =>
  `diff --git a/a b/a\nnew file mode 100644\nindex 000..abc\n--- /dev/null\n+++ b/a\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join("")}`;
const addedLines = fc.array(jumble(["a", " ", "\t", "é", "++ ", "@@ ", "index 1..2 ", "\u001b[1m"], 3), {
  minLength: 1,
});
const patchIn = (saved) => Buffer.from(readPatchText(Buffer.from(saved), "p").patch, "latin1").toString();

test("a patch reads the same however it was saved", () => {
  holds(
    fc.property(
      addedLines,
      fc.constantFrom("", "\ufeff"),
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
      (lines, mark, eol, isCut) => {
        const saved = mark + patchOf(lines).replaceAll("\n", eol);
        expect(patchIn(isCut ? saved.slice(0, -eol.length) : saved)).toBe(patchOf(lines));
      },
    ),
  );
});

test("spaces after a patch's headers are dropped, unless they may have been put after an added line too", () => {
  holds(
    fc.property(addedLines, (lines) => {
      const padded = patchOf(lines).replace(/^.*?(?=^@@)/ms, (headers) => headers.replaceAll("\n", "  \n"));
      const doubtful = lines.findIndex((line) => line.endsWith(" "));
      expect(outcomeOf(() => patchIn(padded))).toEqual(
        doubtful < 0 ? { value: patchOf(lines) } : { refusal: expect.stringContaining(`on line ${doubtful + 7} `) },
      );
    }),
  );
});

const junitOf = (tests) => {
  const inside = { pass: "", fail: "<failure>no</failure>", skip: "<skipped/>" };
  const escaped = (name) => name.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const cases = tests.map(({ name, state }) => `<testcase name="${escaped(name)}">${inside[state]}</testcase>`);
  return `<testsuites><testsuite>${cases.join("\n")}</testsuite></testsuites>`;
};
const ONE_FAILURE = junitOf([{ name: "a", state: "fail" }]);

test("JUnit gives back the tests that were written", () => {
  const name = jumble(["a b", "<", "&", "&amp;", '"', "é", "007", "true"], 3).filter(Boolean);
  holds(
    fc.property(results(name), (tests) => {
      expect(parseJunit(junitOf(tests))).toMatchObject(tests);
    }),
  );
});

test("damaged JUnit gives nothing but text for names, files and messages", () => {
  const elements = ["<file><a/></file>", "<name><a/></name>", "<failure><text><a/></text></failure>", "<testcase/>"];
  const odd = jumble(elements, 3).map((inner) => `<testsuite><testcase>${inner}</testcase></testsuite>`);
  holds(
    fc.property(fc.oneof(odd, damaged(ONE_FAILURE, ["<", ">", '"', "&", "<!--", "<![CDATA[", ...elements])), (xml) => {
      for (const { name, file = "", message = "" } of parseJunit(xml)) {
        expect([name, file, message].map((part) => typeof part)).toEqual(["string", "string", "string"]);
        expect(name).not.toContain("[object");
      }
    }),
  );
});

test("JUnit is found in a folder whose name reads as a pattern, and not read when too large or too deep", () => {
  const root = scratchFolder();
  writeFiles(root, { "out (old)/a.xml": ONE_FAILURE, "big.xml": " ".repeat(2 ** 25) + ONE_FAILURE });
  expect(junitRecords(root, "out (old)/a.xml", 0)).toHaveLength(1);
  expect(junitRecords(root, "**/*.xml", 0)).toEqual([]);
  expect(parseJunit("<testsuite>".repeat(100_000) + ONE_FAILURE + "</testsuite>".repeat(100_000))).toEqual([]);
});

test("a probe's report that is cut anywhere gives the results that were written whole", () => {
  const folder = scratchFolder();
  holds(
    fc.property(results(jumble(["a", "\n", "é", '"'], 3)), fc.nat(5), fc.nat(), (tests, whole, cut) => {
      const lines = tests.map((each) => Buffer.from(`${JSON.stringify(each)}\n`));
      const half = lines[whole]?.subarray(0, cut % lines[whole].length) ?? Buffer.alloc(0);
      writeFiles(folder, { "1.jsonl": Buffer.concat([...lines.slice(0, whole), half]) });
      expect(readRecords(folder)).toEqual(tests.slice(0, whole));
    }),
    50,
  );
});

function sift(output, chunkBytes = 65_536) {
  const [sieve, bytes] = [new OutputScanner("leaked"), Buffer.from(output)];
  for (let at = 0; at < bytes.length; at += chunkBytes) sieve.add(bytes.subarray(at, at + chunkBytes));
  return { tests: tapRecords(sieve.tapLines()), metric: sieve.metric };
}

test("TAP and a metric are found among other output, wherever its chunks end", () => {
  const name = jumble(["a", " b", "é", "日", "1..2"], 3).map((rest) => `t${rest}`);
  const noise = jumble(["okay", " ", "\u001b[31m", "é", "unleaked=1", "\n"], 4);
  const size = fc.integer({ min: 1, max: 40 });
  holds(
    fc.property(
      results(name),
      noise,
      fc.integer(),
      size,
      fc.constantFrom("\n", "\r\n"),
      (tests, other, metric, bytes, eol) => {
        const points = tests.map(
          ({ name, state }, at) =>
            `${state === "fail" ? "not " : ""}ok ${at + 1} - ${name}${state === "skip" ? " # SKIP" : ""}`,
        );
        const lines = [...points, `leaked: ${metric}`, `1..${tests.length}`];
        expect(sift(lines.join(eol + other + eol), bytes)).toMatchObject({ tests, metric });
      },
    ),
  );
});

test("any lines of TAP give no more results than they have points", () => {
  const pieces = [
    "ok\n",
    "not ok 2 - a\n",
    "1..1\n",
    "1..0\n",
    "    ",
    "# Subtest: a\n",
    "Bail out!\n",
    "TAP version 14\n",
  ];
  holds(
    fc.property(jumble(pieces), (output) => {
      expect(sift(output).tests.length).toBeLessThan(output.split("ok").length);
    }),
  );
  expect(sift(`1..1\n${" ".repeat(64_000)}ok 1\nok 1 - a\n`).tests).toMatchObject([{ name: "a" }]);
});

test("a block reads back from any page, and taking it out restores every byte", () => {
  const pieces = ["a", "\n", "\r\n", "\r", "\xe9", "\xef\xbb\xbf", "```\n", "- ", "    ", "<!-- dojo:end -->"];
  holds(
    fc.property(jumble(pieces, 8), (text) => {
      const bytes = Buffer.from(text, "latin1");
      const { value, refusal } = outcomeOf(() => withBlock(parseContextFile("A.md", bytes), "é\nb"));
      if (refusal) return void expect(text).toMatch(/```|dojo:end/);
      const page = parseContextFile("A.md", value);
      expect(page.body).toBe("é\nb");
      expect(withoutBlock(page).toString("latin1")).toBe(text);
    }),
    500,
  );
});

test("a page is refused if it is too large, or if its block's lines end in CR alone", () => {
  const written = (text) => withBlock(parseContextFile("A.md", Buffer.from(text)), "a").toString();
  expect(() => written("a".repeat(2 ** 21 + 1))).toThrow("A.md is over 2 MB");
  expect(() => written(written("a\n").replaceAll("\n", "\r"))).toThrow("A.md has lines that end in CR alone");
});

test("a sealed record opens as itself, and one with any value changed is opened or set aside", () => {
  const { id } = encodeRecord(claim());
  const bodies = [
    claim(),
    claim({ skill: { name: "a", steps: ["b"] }, prefer: "b" }),
    event("evidence", id),
    event("retirement", id),
  ];
  for (const encoded of bodies.map(encodeRecord)) {
    expect(decodeRecord(encoded.id, encoded.text)).toMatchObject(encoded);
    holds(
      fc.property(altered(JSON.parse(encoded.text)), (body) => {
        const text = JSON.stringify(body);
        const opened = decodeRecord(digest(text), text);
        if (typeof opened !== "string") expect(body).toMatchObject(opened.body);
        expect(decodeRecord(encoded.id, text)).toContain("altered");
      }),
      60,
    );
  }
});

test("tool calls in text read back, and no output can pass for one", () => {
  const prose = jumble(["a", "\n", "{", "<think><tool_call>{}</think>"], 3);
  const calls = fc.array(fc.record({ name: fc.string(), arguments: fc.dictionary(fc.string(), fc.string()) }), {
    maxLength: 3,
  });
  const output = jumble(["<tool_call>", "</tool_response>", '{"name":"a"}', '"', "\\"], 5);
  holds(
    fc.property(calls, prose, output, (written, between, printed) => {
      const text = written.map((call) => `${between}<tool_call>\n${JSON.stringify(call)}\n</tool_call>`).join("");
      expect(callsInText(text, 1)).toMatchObject(
        written.map((call) => ({ name: call.name, input: JSON.stringify(call.arguments) })),
      );
      expect(responseText({ id: "1", name: "a" }, printed).match(/<\/?tool_/g)).toHaveLength(2);
    }),
  );
});

test.each(CLIENTS)("a payload of %s with any value changed gives a well-formed event or none", (client) => {
  const { parse, encode } = CLIENT_KINDS[client];
  const { event, command, ran, edit } = payloadsOf(client, "/repo", scratchFolder());
  const payloads = [event("stop"), command("ls"), ran("ls", 1, "no"), edit("before", "a", "b")];
  holds(
    fc.property(fc.oneof(...payloads.map(altered)), (payload) => {
      const { phase = "stop", session = "", cwd = "/", action, outcome } = parse(payload) ?? {};
      const texts = [
        session,
        cwd,
        action?.command ?? "",
        outcome?.output ?? "",
        ...(action?.edits ?? []).flatMap(Object.values),
      ];
      expect(phase).toMatch(/^(?:start|prompt|before|after|stop)$/);
      expect(texts.filter((text) => typeof text !== "string")).toEqual([]);
      expect(JSON.stringify(encode({ stop: { decision: "deny", reason: "because" } }, payload))).toContain("because");
    }),
  );
});
