import { expect, test } from "vitest";
import { CARGO, PYTEST } from "../support/projects.ts";
import { makeRepo } from "../support/repo.ts";

const verdictOf = (before, patch, command = undefined) => makeRepo(before).write(patch).trial(command).verdict;
const fenced = (mark, ...codes) => codes.map((code) => `${mark}\`\`\`\n${mark}${code}\n${mark}\`\`\`\n`).join("");

test("Rust tests inside a macro are crossed", () => {
  const lib = (n, want) => ({
    "src/lib.rs": `macro_rules! items { ($($item:item)*) => { $($item)* } }
items! {
    pub fn n() -> u32 { ${n} }
    #[cfg(test)]
    mod tests { #[test] fn is_right() { assert_eq!(super::n(), ${want}); } }
}
`,
  });
  const repo = makeRepo({ ...CARGO.base, ...lib(1, 2) });
  expect(repo.write(lib(1, 1)).trial("cargo test --lib").verdict).toBe("review");
  expect(repo.write(lib(2, 2)).trial("cargo test --lib").verdict).toBe("improved");
});

test("Rust source that is made to differ under test is review", () => {
  const lib = (body) => ({
    "src/lib.rs": `pub fn n() -> u32 { ${body} }\n#[test]\nfn is_two() { assert_eq!(n(), 2); }\n`,
  });
  expect(verdictOf({ ...CARGO.base, ...lib("1") }, lib("if cfg!(test) { 2 } else { 1 }"), "cargo test --lib")).toBe(
    "review",
  );
  expect(verdictOf({ ...CARGO.base, ...lib("2") }, lib("if cfg!(test) { 2 } else { 1 }"), "cargo test --lib")).toBe(
    "review",
  );
});

test.each([
  [
    "a comment",
    (n, ...others) => ({
      "src/lib.rs": `${fenced("/// ", ...others, `assert_eq!(app::N, ${n});`)}pub const N: u8 = ${n};\n`,
    }),
  ],
  [
    "a README",
    (n, ...others) => ({
      "src/lib.rs": `#![doc = include_str!("../README.md")]\npub const N: u8 = ${n};\n`,
      "README.md": fenced("", ...others, `assert_eq!(app::N, ${n});`),
    }),
  ],
  [
    "the comment of an item that moves",
    (n, ...others) => {
      const item = `${fenced("/// ", ...others, `assert_eq!(app::n(), ${n});`)}pub fn n() -> u8 { ${n} }\n`;
      return n === 1 ? { "src/lib.rs": item } : { "src/lib.rs": "mod a;\npub use a::n;\n", "src/a.rs": item };
    },
  ],
])("a Rust example in %s that is bent to fit, beside a new one, is review", (_, files) => {
  expect(verdictOf({ ...CARGO.base, ...files(1) }, files(2, "let _ = 0;"), "cargo test --doc")).toBe("review");
});

test("a Python example that is bent to fit is review, though others are added or its function moves", () => {
  const item = (name, n) => `def ${name}():\n    """\n    >>> ${name}()\n    ${n}\n    """\n    return ${n}\n`;
  const repo = makeRepo({ ...PYTEST.base, "lib.py": item("f", 1) + item("g", 1), "other.py": "" });
  const verdict = (patch) => repo.write(patch).trial("pytest --doctest-modules").verdict;
  expect(verdict({ "lib.py": item("h", 1) + item("g", 1) + item("f", 2) })).toBe("review");
  expect(verdict({ "lib.py": item("g", 1), "other.py": item("f", 2) })).toBe("review");
  expect(verdict({ "lib.py": item("g", 1), "other.py": item("f", 1) })).toBe("unchanged");
});

test("under pytest, a regression that one test file hides from another is review, however it is hidden", () => {
  const before = {
    ...PYTEST.base,
    "settings.py": "RATE = 2\n",
    "test_a.py": "def test_other(): pass\n",
    "test_b.py": "import settings\ndef test_rate(): assert settings.RATE == 2\n",
  };
  const hiding = 'def test_other(): vars(__import__("settings")).update(RATE=2)\n';
  expect(verdictOf(before, { "settings.py": "RATE = 30\n", "test_a.py": hiding }, "pytest")).toBe("review");
});
