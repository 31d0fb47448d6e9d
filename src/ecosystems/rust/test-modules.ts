import type { Node } from "web-tree-sitter";
import { isObject } from "../../core/json.ts";
import { folderOf, inFolder, nameOf, upwardFrom } from "../../core/paths.ts";
import { loadTreeParser } from "../../parsers/tree-sitter.ts";
import { parseToml } from "../swap-settings.ts";
import { hasClearTestName, hasDoubtfulTestName, inHelperFolder } from "../test-names.ts";
import type { SourceTree } from "../test-rules.ts";
import { isBody, isTestModule } from "./inline-tests.ts";
import { fileNamesIn, itemsIn, marksTest, tokensOf } from "./items.ts";

const CRATE_ROOT = /(?:^|\/)(?:src\/(?:lib|main|bin\/[^/]+)|build)\.rs$/;

/** A `mod` item or an `include!`. */
interface Declaration {
  /** The module's name, or the file's where it names one. */
  name: string;
  forTests: boolean;
}

const declarationsByTree = new WeakMap<SourceTree, Map<string, Promise<Declaration[] | undefined>>>();

/** Whether a file is compiled only for tests. Where no declaration of it can be read, its name decides. */
export async function isTestFile(path: string, tree: SourceTree): Promise<boolean> {
  if (CRATE_ROOT.test(path)) return false;
  const text = (await tree.text(path)) ?? "";
  const module = path.replace(/(?:\/mod)?\.rs$/, "");
  const mayDeclareItself = text.includes("test") && (/#!\s*\[\s*cfg\b/.test(text) || nameOf(module).includes("test"));
  if (mayDeclareItself && (await loadTreeParser("rust"))(text, (root) => isTestModule(nameOf(module), root)))
    return true;

  let isDeclared = false;
  for (const each of upwardFrom(module).slice(0, -1)) {
    const folder = folderOf(each);
    const parents = [`${folder}.rs`, ...["lib.rs", "main.rs", "mod.rs"].map((name) => inFolder(folder, name))];
    const found = await declarationsOf(nameOf(each), parents, tree);
    if (found.length > 0 && found.every(({ forTests }) => forTests)) return true;
    isDeclared ||= each === module && found.length > 0;
  }
  if (isDeclared) return false;
  const found = await declarationsOf(nameOf(path), await tree.search(["#[path", "include!"], "*.rs"), tree);
  if (found.length > 0) return found.every(({ forTests }) => forTests);
  return hasClearTestName(path) || hasDoubtfulTestName(path) || inHelperFolder(path) || isTestTarget(path, tree);
}

async function declarationsOf(name: string, parents: readonly string[], tree: SourceTree): Promise<Declaration[]> {
  const known = declarationsByTree.get(tree) ?? new Map();
  declarationsByTree.set(tree, known);
  const inParent = async (parent: string): Promise<Declaration[]> => {
    const text = await tree.text(parent);
    if (!text?.includes(name)) return [];
    if (!known.has(parent))
      known.set(
        parent,
        loadTreeParser("rust").then((parse) => parse(text, (root) => declarationsIn(root, false))),
      );
    const all: Declaration[] = (await known.get(parent)) ?? [{ name, forTests: mayBeForTests(name, text) }];
    const isTest = name.endsWith(".rs") && /(?:^|\/)(?:tests|benches)\//.test(parent);
    return all.filter((each) => each.name === name).map(({ forTests }) => ({ name, forTests: forTests || isTest }));
  };
  return (await Promise.all(parents.map(inParent))).flat();
}

/** For a file that cannot be parsed: whether "test" stands in a statement that names the module. */
function mayBeForTests(name: string, text: string): boolean {
  return text.split(/[;}]/).some((statement) => statement.includes(name) && statement.includes("test"));
}

function declarationsIn(container: Node, inTests: boolean): Declaration[] {
  return itemsIn(container).items.flatMap(({ kind, name, prefixes, parts }): Declaration[] => {
    const isCondition = (part: Node): boolean =>
      part.firstChild?.type === "[" && marksTest(tokensOf(part).slice(1, -1), "");
    const forTests =
      inTests ||
      prefixes.some(({ tokens }) => marksTest(tokens, kind)) ||
      (kind === "!" ? /^cfg_tests?$/.test(name) : kind === "" && parts.some(isCondition));
    if (kind === "!" && name === "include")
      return fileNamesIn(parts.flatMap(tokensOf)).map((file) => ({ name: file, forTests }));
    const body = parts.findLast(isBody);
    const inside = body && ["mod", "!", ""].includes(kind) ? declarationsIn(body, forTests) : [];
    if (kind !== "mod") return inside;
    const [file] = prefixes.flatMap(({ tokens }) => (tokens[0] === "path" ? fileNamesIn(tokens) : []));
    return [{ name: file ?? name, forTests }, ...inside];
  });
}

/** Whether the nearest Cargo.toml names the file as a test or a benchmark. */
async function isTestTarget(path: string, tree: SourceTree): Promise<boolean> {
  for (const folder of upwardFrom(folderOf(path))) {
    const text = await tree.text(inFolder(folder, "Cargo.toml"));
    if (text === undefined) continue;
    const { test, bench } = parseToml(text) ?? {};
    return [test, bench]
      .flat()
      .some((target) => isObject(target) && inFolder(folder, String(target.path).replace(/^\.\//, "")) === path);
  }
  return false;
}
