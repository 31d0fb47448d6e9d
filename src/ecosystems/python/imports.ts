import { posix } from "node:path";
import type { Node } from "web-tree-sitter";
import { folderOf, moduleNameOf } from "../../core/paths.ts";
import { loadTreeParser } from "../../parsers/tree-sitter.ts";
import type { Import, ImportRules } from "../test-rules.ts";

export const imports: ImportRules = {
  list: async (_, text) =>
    (await loadTreeParser("python"))(text, (root) =>
      root.descendantsOfType(["import_statement", "import_from_statement", "call"]).flatMap(importsOf),
    ),

  async resolve(specifier, from) {
    const [, dots = "", name = ""] = /^(\.*)(.*)/.exec(specifier) ?? [];
    const tail = name.replaceAll(".", "/");
    const moduleOf = (path: string): string => path.replace(/(?:\/__init__)?\.py$/, "");
    // Any folder may be on the search path.
    if (dots === "") return (path) => path.endsWith(".py") && `/${moduleOf(path)}`.endsWith(`/${tail}`);
    const target = posix.join(folderOf(from), "../".repeat(dots.length - 1), tail).replace(/\/$/, "");
    return (path) => path.endsWith(".py") && moduleOf(path) === target;
  },

  mentionsOf: (path) => [moduleNameOf(path)],
};

function importsOf(node: Node): Import[] {
  if (node.type === "call") return importsInCall(node);
  const listed = node.childrenForFieldName("name");
  const module = node.childForFieldName("module_name");
  if (!module) {
    return listed.map((each) =>
      importOf(each.childForFieldName("name") ?? each, [each.childForFieldName("alias")?.text ?? ""]),
    );
  }
  // In `from package import name`, the name may be a module too.
  const prefix = module.text.endsWith(".") ? module.text : `${module.text}.`;
  const members = listed.map((each) => {
    const name = each.childForFieldName("name") ?? each;
    return { ...importOf(name, [(each.childForFieldName("alias") ?? name).text]), specifier: prefix + name.text };
  });
  return [
    importOf(
      module,
      listed.map(({ text }) => text.replace(/\s+/g, " ")),
    ),
    ...members,
  ];
}

/** `patch("shop.tax.rate")` and `import_module("shop.tax")` name a module in a string. */
function importsInCall(call: Node): Import[] {
  const callee = call.childForFieldName("function")?.text ?? "";
  const argument = call.childForFieldName("arguments")?.firstNamedChild;
  const content = argument?.type === "string" ? argument.namedChildren[1] : undefined;
  if (content?.type !== "string_content") return [];
  if (/(?:import_module|importorskip|__import__)$/.test(callee)) return [importOf(content, [])];
  const dot = /(?:patch|setattr)$/.test(callee) ? content.text.lastIndexOf(".") : -1;
  if (dot < 0) return [];
  const { startIndex: start, text } = content;
  return [{ start, end: start + dot, specifier: text.slice(0, dot), names: [text.slice(dot)] }];
}

function importOf(node: Node, names: string[]): Import {
  return { start: node.startIndex, end: node.endIndex, specifier: node.text, names };
}
