// Checks the layout of src: each folder imports only from the rows below its own, no files import each other in a
// circle, even for types, and no two folders share a name.
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { parseSync, Visitor } from "oxc-parser";

const ROWS = [
  ["cli", "mcp", "bridge", "web"],
  ["app"],
  ["remote"],
  ["agent"],
  ["clients"],
  ["reflex", "context", "sync"],
  ["lesson"],
  ["trial"],
  ["workspace"],
  ["crossing", "guard"],
  ["verdict"],
  ["reality", "chaos", "fingerprint", "store", "report"],
  ["steps"],
  ["runners", "services"],
  ["ecosystems"],
  ["parsers"],
  ["config"],
  ["git"],
  ["process", "shell", "stats"],
  ["core"],
];

const source = process.argv[2] ?? "src";
const files = readdirSync(source, { recursive: true })
  .filter((name) => /\.tsx?$/.test(name))
  .sort();
const imports = new Map(files.map((file) => [file, importsOf(file)]));
const faults = [...rowFaults(), ...circleFaults(), ...folderNameFaults()];

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;

/** The source files that a file imports or exports from, whether statically, lazily or for types alone. */
function importsOf(file) {
  const { program, errors } = parseSync(file, readFileSync(join(source, file), "utf8"));
  if (errors.length > 0) throw new Error(`${file} does not parse: ${errors[0].message}`);
  const specifiers = [];
  const note = (node) => specifiers.push(node.source?.value ?? "");
  new Visitor({
    ImportDeclaration: note,
    ImportExpression: note,
    ExportAllDeclaration: note,
    ExportNamedDeclaration: note,
    TSImportType: note,
  }).visit(program);
  return new Set(specifiers.filter((path) => /^\..*\.tsx?$/.test(path)).map((path) => join(dirname(file), path)));
}

function* rowFaults() {
  const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));
  for (const [file, imported] of imports) {
    const [own] = file.split(sep);
    if (rowOf(own) < 0) yield `${file} is in no row`;
    for (const other of new Set([...imported].map((path) => path.split(sep)[0])))
      if (other !== own && rowOf(other) <= rowOf(own)) yield `${file} imports from ${other}, which is not below ${own}`;
  }
}

/** A depth-first search finds a circle whenever it reaches a file that is still on its path. */
function* circleFaults() {
  const finished = new Set();
  function* visit(file, path) {
    if (path.includes(file)) yield `Import circle: ${[...path.slice(path.indexOf(file)), file].join(" > ")}`;
    else if (!finished.has(file)) {
      for (const next of imports.get(file) ?? []) yield* visit(next, [...path, file]);
      finished.add(file);
    }
  }
  for (const file of files) yield* visit(file, []);
}

function* folderNameFaults() {
  const withParents = (folder) => (folder === "." ? [] : [folder, ...withParents(dirname(folder))]);
  const firstByName = new Map();
  for (const folder of new Set(files.flatMap((file) => withParents(dirname(file))))) {
    const first = firstByName.get(basename(folder));
    if (first === undefined) firstByName.set(basename(folder), folder);
    else yield `The folders ${first} and ${folder} share a name`;
  }
}
