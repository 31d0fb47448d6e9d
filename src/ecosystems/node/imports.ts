import { isBuiltin } from "node:module";
import { posix } from "node:path";
import type { Node } from "oxc-parser";
import { parseObject } from "../../core/json.ts";
import { folderOf, moduleNameOf } from "../../core/paths.ts";
import { loadJavaScriptParser, nodesIn } from "../../parsers/javascript.ts";
import type { Import, ImportRules } from "../test-rules.ts";

const EXTENSION = /(?:\.d)?\.(?:[cm]?[jt]sx?|json)$/;
const RELATIVE = /^\.\.?(?:\/|$)/;
const LOADS_MODULE = /require|import|mock/i;

export const imports: ImportRules = {
  async list(path, text) {
    const program = (await loadJavaScriptParser())(path, text)?.program;
    return program && nodesIn(program).flatMap((node) => importsOf(node, text));
  },

  async resolve(specifier, from, files) {
    if (!RELATIVE.test(specifier)) {
      // An alias, or the package's own name, may stand for any folder.
      const tail = bare(specifier.replace(/^(?:@[^/]+\/(?=.*\/))?[^/]*\/|^#/, ""));
      return (path) => !isBuiltin(specifier) && `/${bare(path)}`.endsWith(`/${tail}`);
    }
    const target = posix.join(folderOf(from), specifier);
    const main = parseObject(await files.text(posix.join(target, "package.json")))?.main;
    const targets = [target, ...(typeof main === "string" ? [posix.join(target, main)] : [])].map(bare);
    return (path) => targets.includes(bare(path));
  },

  mentionsOf(path) {
    const name = moduleNameOf(path);
    const isIndex = /(?:^|\/)index\.\w+$/.test(path);
    const endings = [`/${name}`, ...(isIndex ? [`/${name}/`, "/index", ".", "./"] : [])];
    return endings.flatMap((ending) => [..."'\"`", ...(/\w$/.test(ending) ? "." : "")].map((next) => ending + next));
  },
};

/** A path without what an import may leave out. */
function bare(path: string): string {
  return path.replace(EXTENSION, "").replace(/(?:^|\/)(?:index|\.)?\/?$/, "");
}

function importsOf(node: Node, text: string): Import[] {
  const textOf = ({ start, end }: Node): string => text.slice(start, end).replace(/\s+/g, " ");
  switch (node.type) {
    case "ImportDeclaration":
    case "ExportNamedDeclaration":
      return importOf(node.source, node.specifiers.map(textOf));
    case "ExportAllDeclaration":
    case "ImportExpression":
    case "TSImportType":
      return importOf(node.source, []);
    case "TSExternalModuleReference":
      return importOf(node.expression, []);
    case "CallExpression": {
      // Any function may load a relative path, as `proxyquire` does.
      const callee = textOf(node.callee);
      return importOf(node.arguments[0], [callee]).filter(
        ({ specifier }) => LOADS_MODULE.test(callee) || RELATIVE.test(specifier),
      );
    }
    default:
      return [];
  }
}

function importOf(node: Node | null | undefined, names: string[]): Import[] {
  const isPlainTemplate = node?.type === "TemplateLiteral" && node.expressions.length === 0;
  const specifier = node?.type === "Literal" ? node.value : isPlainTemplate && node.quasis[0]?.value.raw;
  return node && typeof specifier === "string" ? [{ start: node.start + 1, end: node.end - 1, specifier, names }] : [];
}
