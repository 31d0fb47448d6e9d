import type { Node } from "web-tree-sitter";
import { moduleNameOf } from "../../core/paths.ts";
import { loadTreeParser } from "../../parsers/tree-sitter.ts";
import type { Import, ImportRules } from "../test-rules.ts";

export const imports: ImportRules = {
  list: async (_, text) =>
    (await loadTreeParser("rust"))(text, (root) =>
      root.descendantsOfType(["use_declaration", "mod_item", "string_literal"]).flatMap((node) => {
        if (node.type === "use_declaration") return importsInUse(node.childForFieldName("argument"));
        if (node.type === "mod_item")
          return node.childForFieldName("body") ? [] : importOf(node.childForFieldName("name"), ["mod"]);
        return node.text.endsWith('.rs"') ? importOf(node.firstNamedChild, ["path"]) : [];
      }),
    ),
  // `#[path]` and `pub use` let a module stand anywhere, so only its name is compared.
  resolve: async (specifier) => (path) =>
    path.endsWith(".rs") && moduleNameOf(path) === moduleNameOf(specifier.replaceAll("::", "/")),
  // A module of a crate's source runs with the whole crate.
  mentionsOf: (path) => (/(?:^|\/)src\//.test(path) ? [] : [`mod ${moduleNameOf(path)}`, `${moduleNameOf(path)}.rs"`]),
};

function importsInUse(clause: Node | null): Import[] {
  const path = clause?.childForFieldName("path") ?? null;
  switch (clause?.type) {
    case "use_list":
      return clause.namedChildren.flatMap(importsInUse);
    case "scoped_use_list": {
      const list = clause.childForFieldName("list");
      return [...importOf(path, list?.namedChildren.map(({ text }) => text) ?? []), ...importsInUse(list)];
    }
    case "use_as_clause":
      return [...importsInUse(path), ...importOf(path, [`as ${clause.childForFieldName("alias")?.text}`])];
    case "use_wildcard":
      return importOf(clause.firstNamedChild, ["*"]);
    case "scoped_identifier":
      return importOf(path, [clause.childForFieldName("name")?.text ?? ""]);
    default:
      return [];
  }
}

function importOf(node: Node | null, names: string[]): Import[] {
  return node ? [{ start: node.startIndex, end: node.endIndex, specifier: node.text, names }] : [];
}
