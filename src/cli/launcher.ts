import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

// Compiling the bundle would take a fifth of a small trial's time, so the build does it, and Node 20 can load compiled
// code only for a script. Another version of Node rejects that code and compiles the source.
const loaded = new Map<string, unknown>();

/** Stands in for `require`. A library that few commands use is a bundle of its own, read only when one does. */
function load(name: string): unknown {
  const bundle = join(__dirname, "bundles", name.replaceAll("/", "+"));
  if (name.startsWith("node:") || !existsSync(`${bundle}.cjs`)) return require(name);
  if (!loaded.has(name)) {
    const filename = `${bundle}.cjs`;
    const script = new Script(readFileSync(filename, "latin1"), {
      filename,
      cachedData: readFileSync(`${bundle}.cache`),
    });
    loaded.set(name, script.runInThisContext()(load, pathToFileURL(__filename).href));
  }
  return loaded.get(name);
}

const [command = "", ...args] = process.argv.slice(2);
const hasOwnEntry = ["hook", "mcp", "serve"].includes(command) && !args.includes("--help") && !args.includes("-h");
load(hasOwnEntry ? command : "main");
