import { nameOf } from "../../core/paths.ts";
import { graftPythonExamples, graftRustExamples } from "./examples.ts";
import { type Graft, graftBlocks } from "./graft.ts";
import { graftPackageJson } from "./package-json.ts";
import { graftRust } from "./rust.ts";
import { graftCargoToml, graftPyproject } from "./toml.ts";

const PYTEST_SECTION = /^\[(?:tool:pytest|coverage:\w+|tox:tox|testenv[^\]]*)\].*(?:\r?\n(?!\[).*)*\r?\n?/gm;
/** A rule with its recipe, or a variable, whose name speaks of tests. */
const MAKE_TEST_PART =
  /^(?=[\w./-]*(?:test|check))[\w./-]+[ \t]*[:?+]*[:=].*(?:(?:(?<=\\)\r?\n|(?:\r?\n)+\t).*)*\r?\n?/gim;

/** With no brace at the margin to close it, the block runs to the end of the file. */
const IN_SOURCE_VITEST = /^if \(import\.meta\.vitest\) \{[\s\S]*?(?:^\}.*\r?\n?|(?![\s\S]))/gm;

const GRAFTS: [name: RegExp, graft: Graft][] = [
  [/^package\.json$/, graftPackageJson],
  [/^pyproject\.toml$/, graftPyproject],
  [/^Cargo\.toml$/, graftCargoToml],
  [/^setup\.cfg$/, (source, tests) => graftBlocks(source, tests, PYTEST_SECTION)],
  [/^(?:GNUm|[Mm])akefile$/, (source, tests) => graftBlocks(source, tests, MAKE_TEST_PART)],
  [/\.rs$/, (source, tests, resolved) => graftRustExamples(graftRust(source, tests, resolved), tests, resolved)],
  [/\.py$/, graftPythonExamples],
  [/\.[cm]?[jt]sx?$/, (source, tests) => graftBlocks(source, tests, IN_SOURCE_VITEST)],
];

export function graftFor(path: string): Graft | undefined {
  return GRAFTS.find(([name]) => name.test(nameOf(path)))?.[1];
}
