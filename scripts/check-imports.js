// Checks that each folder of src imports only from the rows below its own.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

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
  ["runners"],
  ["ecosystems"],
  ["parsers"],
  ["config"],
  ["git"],
  ["process", "shell", "stats"],
  ["core"],
];

const source = process.argv[2] ?? "src";
const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));
const faults = [];

for (const file of readdirSync(source, { recursive: true }).filter((name) => /\.tsx?$/.test(name))) {
  const [own] = file.split(sep);
  if (rowOf(own) < 0) faults.push(`${file} is in no row`);
  for (const [, specifier] of readFileSync(join(source, file), "utf8").matchAll(
    /\b(?:from|import)\s*\(?\s*"(\.[^"]+\.tsx?)"/g,
  )) {
    const [other] = join(dirname(file), specifier).split(sep);
    if (other !== own && rowOf(other) <= rowOf(own))
      faults.push(`${file} imports from ${other}, which is not below ${own}`);
  }
}

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
