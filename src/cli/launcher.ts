import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

const [command = "", ...args] = process.argv.slice(2);
const hasOwnEntry = ["hook", "mcp", "serve"].includes(command) && !args.includes("--help") && !args.includes("-h");
const entry = hasOwnEntry ? command : "main";

/** The build reads this to save the code that a run of the hook has compiled. */
export const hookScript = entry === "hook" ? startHook() : undefined;

if (entry !== "hook") {
  // Bundled CommonJS libraries call `require` for Node's own modules, and an ES module has none.
  Object.assign(globalThis, { require });
  void import(pathToFileURL(join(__dirname, `${entry}.mjs`)).href);
}

/** Node 20 can load compiled code only for a script. Another version of Node rejects it and compiles the source. */
function startHook(): Script {
  const filename = join(__dirname, "hook.cjs");
  const cachedData = readFileSync(join(__dirname, "hook.cache"));
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
  script.runInThisContext()(require, pathToFileURL(filename).href);
  return script;
}
