import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";

// Compiling the bundle would take a fifth of a small trial's time, so the build does it, and Node 20 can load compiled
// code only for a script. Another version of Node rejects that code and compiles the source.
const bundle = new URL("bundle.cjs", import.meta.url);
const script = new Script(readFileSync(bundle, "utf8"), {
  filename: bundle.href,
  cachedData: readFileSync(new URL("bundle.cache", import.meta.url)),
});
script.runInThisContext()(createRequire(bundle), bundle.href);
