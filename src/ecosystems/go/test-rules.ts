import { folderOf, nameOf } from "../../core/paths.ts";
import { loadTreeParser } from "../../parsers/tree-sitter.ts";
import { inHelperFolder } from "../test-names.ts";
import type { ImportRules, SourceTree, TestRules } from "../test-rules.ts";

const TEST_PATH = /_test\.go$|(?:^|\/)testdata\//;
const TEST_HANDLE = /\btesting\.(?:T|TB|B|F)\b/;

const imports: ImportRules = {
  list: async (_, text) =>
    (await loadTreeParser("go"))(text, (root) =>
      root.descendantsOfType("import_spec").flatMap((spec) => {
        const path = spec.childForFieldName("path");
        const specifier = path?.text.slice(1, -1) ?? "";
        const names = [spec.childForFieldName("name")?.text ?? nameOf(specifier)];
        return path ? [{ start: path.startIndex + 1, end: path.endIndex - 1, specifier, names }] : [];
      }),
    ),
  resolve: async (specifier) => (path) => path.endsWith(".go") && namesFolder(specifier, folderOf(path)),
  mentionsOf: () => [],
};

export const tests: TestRules = {
  extensions: ["go"],
  isTestPath: (path) => TEST_PATH.test(path),
  // Packages cannot share `_test.go` files, so the helpers that they share stand in ordinary ones.
  isTestFile: async (path, tree) =>
    (await takesTestHandle((await tree.text(path)) ?? "")) ||
    (inHelperFolder(path) && !(await isUsedByProgram(folderOf(path), tree))),
  imports,
};

/** A module's own folder in the repository need not be part of its import paths. */
function namesFolder(specifier: string, folder: string): boolean {
  const inModule = specifier.slice(specifier.indexOf("/") + 1);
  return folder !== "" && (specifier.endsWith(`/${folder}`) || folder.endsWith(`/${inModule}`));
}

async function takesTestHandle(text: string): Promise<boolean> {
  if (!TEST_HANDLE.test(text)) return false;
  const parse = await loadTreeParser("go");
  return (
    parse(text, (root) => root.descendantsOfType("qualified_type").some(({ text }) => TEST_HANDLE.test(text))) ?? true
  );
}

async function isUsedByProgram(folder: string, tree: SourceTree): Promise<boolean> {
  for (const path of await tree.search([`/${nameOf(folder)}"`], "*.go")) {
    if (TEST_PATH.test(path) || inHelperFolder(path)) continue;
    const found = await imports.list(path, (await tree.text(path)) ?? "");
    if (found?.some(({ specifier }) => namesFolder(specifier, folder))) return true;
  }
  return false;
}
