import { expect, test } from "vitest";
import { swapInlineTests } from "../../src/crossing/inline-tests.ts";
import { crossed } from "../support/crossing.ts";

const swap = (path, source, tests) => swapInlineTests({}, path, source, tests);
const squeezed = (text) => text.replace(/\s+/g, " ");
const example = (code, mark = "///") => `${mark} \`\`\`\n${mark} ${code}\n${mark} \`\`\`\n`;

test.each(
  Object.entries({
    "a test module": (s, t) =>
      `fn f() -> char { ${s} } // #[test] { é😀\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { assert!(${t}, "}"); let _ = '}'; }\n}\n`,
    "a module in a macro": (s, t) =>
      `items! {\n pub fn f() { ${s} }\n #[cfg(test)]\n mod tests { fn same() { ${t} } }\n}\n`,
    "a module in two macros": (s, t) =>
      `a::b!( mod m { c! { fn f() { ${s} } #[tokio::test] async fn t() { ${t} } } } );\n`,
    "a macro that holds no valid Rust": (s, t) => `fn f() { ${s} }\nprops! { #[test] fn t(n in 0..9) { ${t} } }\n`,
    "a branch of cfg_if": (s, t) => `cfg_if! { if #[cfg(unix)] { fn f() { ${s} } #[test] fn t() { ${t} } } else {} }\n`,
    "a macro that is named for tests": (s, t) => `fn f() { ${s} }\nquickcheck! { fn holds(n: u8) -> bool { ${t} } }\n`,
    "a macro that writes tests": (s, t) =>
      `fn f() { ${s} }\nmacro_rules! cases { ($($n:ident: $v:expr),*) => { $(#[test] fn $n() { same($v, ${t}) })* } }\ncases!(one: ${t});\n`,
    "a method": (s, t) => `impl<T> A<T> {\n fn f() { ${s} }\n #[cfg(test)]\n fn same() { ${t} }\n}\n`,
    "a module with no condition": (s, t) =>
      `fn f() { ${s} }\nmod tests { fn same() { ${t} } #[test] fn t() { same() } }\n`,
    "a module with an inner condition": (s, t) => `fn f() { ${s} }\nmod m { #![cfg(test)] fn same() { ${t} } }\n`,
    "a conditional attribute": (s, t) => `fn f() { ${s} }\n#[cfg_attr(not(miri), test)]\nfn t() { ${t} }\n`,
    "an attribute before the mark": (s, t) => `fn f() { ${s} }\n#[${t}]\n// why\n#[test]\nfn t() {}\n`,
    "a nested comment": (s, t) => `/* /* */ #[test] */ fn f() { ${s} }\n#[test] fn t() { ${t} }\n`,
    "an example": (s, t) => `${example(t)}#[inline]\npub fn f() { ${s} }\n`,
    "an example's tag": (s, t) => `/// \`\`\`rust,${t}\n/// f()\n/// \`\`\`\npub fn f() { ${s} }\n`,
    "a module's example": (s, t) => `${example(t, "//!")}\npub fn f() { ${s} }\n`,
    "an indented example": (s, t) => `/// So:\n///\n///     ${t}\npub fn f() { ${s} }\n`,
    "an example in a block comment": (s, t) => `/**\n * \`\`\`\n * ${t}\n * \`\`\`\n */\npub fn f() { ${s} }\n`,
    "an example in an attribute": (s, t) => `#[doc = "\`\`\`\\n${t}\\n\`\`\`"]\npub fn f() { ${s} }\n`,
    "an example in a macro": (s, t) => `m! { enum E { A = ${s},\n${example(t)} B } }\n`,
    "a field's example": (s, t) => `struct S {\n${example(t)} n: ${s} }\n`,
  }),
)("Rust: %s is crossed in place, and left alone when only the source differs", async (_, file) => {
  expect(await swap("lib.rs", file("a", "x"), file("b", "y"))).toBe(file("a", "y"));
  expect(await swap("lib.rs", file("a", "x"), file("b", "x"))).toBe(file("a", "x"));
});

test.each([
  ["a.js", (s, t) => `export const a = ${s};\nif (import.meta.vitest) { check(${t}); }\n`],
  [
    "a.ts",
    (s, t) =>
      `if(import.meta.vitest && slow)\n{\n  it(\`\n}\`, () => ${t});\n}\nexport const a: string = "😀" + ${s};\n`,
  ],
  ["a.jsx", (s, t) => `import.meta.vitest?.test("a", () => ${t});\nif (!import.meta.vitest) render(<A b={${s}} />);\n`],
  ["a.py", (s, t) => `def f():\n    """\n    >>> f()\n    ${t}\n    """\n    return ${s}\n`],
  [
    "a.py",
    (s, t) => `# é😀\nclass A:\n    @property\n    def f(self):\n        r'''>>> A().f\n        ${t}'''; return ${s}\n`,
  ],
  ["a.py", (s, t) => `"""\r\n>>> N\r\n${t}\r\n"""\r\nN = ${s}\r\nHELP = ">>> ${s}"\r\n`],
])("%s is crossed in place, and left alone when only the source differs: %#", async (path, file) => {
  expect(await swap(path, file("a", "x"), file("b", "y"))).toBe(file("a", "y"));
  expect(await swap(path, file("a", "x"), file("b", "x"))).toBe(file("a", "x"));
});

test("a Rust test that only one side has is added to its module, or removed", async () => {
  const [bare, tested] = ["mod m {\n fn a() {}\n}\n", "mod m {\n fn b() {}\n #[test]\n #[ignore]\n fn t() {}\n}\n"];
  expect(squeezed(await swap("lib.rs", bare, tested))).toBe("mod m { fn a() {} #[test] #[ignore] fn t() {} } ");
  expect(squeezed(await swap("lib.rs", tested, bare))).toBe("mod m { fn b() {} } ");
});

test("an added Rust test keeps its place before the others", async () => {
  const [first, second] = ["#[cfg(test)] macro_rules! m { () => {} }\n", "#[test] fn t() { m!() }\n"];
  expect(await swap("lib.rs", second, first + second)).toBe(first + second);
});

test.each([
  ['any(feature = "std", test)', "source"],
  ["all(unix, not(test))", "source"],
  ['any(all(test, unix), feature = "latest")', "source"],
  ['all(not(miri), any(unix, windows), test, feature = "a(")', "tests"],
  ['any(test, feature = "test-utils")', "tests"],
])("a Rust item under cfg(%s) travels with the %s", async (condition, side) => {
  const file = (body) => `#[inline]\n#[cfg(${condition})]\npub fn f() { ${body} }\n`;
  expect(await swap("lib.rs", file("source"), file("tests"))).toBe(file(side));
});

test("examples follow their item, however many are added, removed or moved", async () => {
  const item = (name, body, ...examples) =>
    `def ${name}():\n${examples.length > 0 ? `    """\n${examples.map((each) => `    >>> ${each}\n`).join("")}    """\n` : ""}    ${body}\n`;
  const old = item("f", "old", "a", "b") + item("g", "old");
  for (const examples of [["a"], ["a", "b", "c"], ["b", "c"]]) {
    const patched = item("g", "new", "z") + item("f", "new", ...examples);
    expect(await swap("a.py", old, patched)).toBe(item("f", "old", ...examples) + item("g", "old", "z"));
    expect(await swap("a.py", patched, old)).toBe(`def g():\n    ""\n    new\n${item("f", "new", "a", "b")}`);
  }
});

test("the old examples of a renamed or moved item run beside the new source", async () => {
  const [old, other] = [`${example("same(1)")}pub fn f() {}\n`, `${example("same(2)")}pub fn g() {}\n`];
  const before = { "src/lib.rs": "mod a;\nmod b;\n", "src/a.rs": old, "src/b.rs": "\n" };
  const moved = (text) => crossed(before, { "src/a.rs": "\n", "src/b.rs": text }, "cargo test");
  expect(await (await moved(other)).text("new/old", "src/b.rs")).toContain("/// same(1)");
  expect(await moved("pub fn f() {}\n")).toMatchObject({ testFiles: ["src/b.rs"], needsAllOldTests: true });
  expect((await moved(old)).testFiles).toEqual([]);
  expect((await moved("pub fn unrelated() {}\n")).testFiles).toEqual([]);
});

test("test code that cannot be separated from the source is reported", async () => {
  const edits = {
    "src/statement.rs": (n) => `fn f() -> u8 { #[cfg(test)] return ${n}; 0 }\n`,
    "src/branch.rs": (n) => `fn f() -> u8 { if cfg!(test) { ${n} } else { 0 } }\n`,
    "src/choice.rs": (n) => `cfg_if! { if #[cfg(test)] { const N: u8 = ${n}; } else { const N: u8 = 0; } }\n`,
    "src/mixed.rs": (n) => `macro_rules! m { ($n:expr) => { fn f() {} #[test] fn t() { same($n) } } }\nm!(${n});\n`,
    "src/page.rs": (n) => `#![doc = include_str!("${n}.md")]\n`,
    "src/unreadable.rs": (n) => `fn f() { ? ? }\n\n#[test]\nfn t() { same(${n}) }\n`,
    "table.py": (n) => `__test__ = {"a": """\n>>> 1\n${n}\n"""}\n`,
  };
  const harmless = {
    "src/source.rs": (n) => `fn f() -> u8 { #[cfg(test)] count(); ${n} }\n`,
    "src/unreadable_source.rs": (n) => `fn f() { ? ? ${n} }\n\n#[test]\nfn t() {}\n`,
  };
  const files = (n) =>
    Object.fromEntries(Object.entries({ ...edits, ...harmless }).map(([path, text]) => [path, text(n)]));
  expect((await crossed(files(1), files(2))).unsplitFiles).toEqual(Object.keys(edits).sort());
});

test("the runner's word is awaited on source whose tests are not all known", async () => {
  const files = (n) => ({
    "block.js": `export const a = ${n};\nif (import.meta.vitest) {}\n`,
    "loose.js": `const { it } = import.meta.vitest ?? {};\nit?.("a", () => ${n});\n`,
    "docs.py": `""">>> 1"""\nN = ${n}\n`,
    "mixed.py": `""">>> 1"""\ndef test_a(): assert ${n}\n`,
    "src/lib.rs": `const N: u8 = ${n};\n`,
  });
  expect((await crossed(files(1), files(2))).plainSource).toEqual(["loose.js", "mixed.py"]);
});
