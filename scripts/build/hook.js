// An agent waits for the hook before every tool call, so it is one script, shipped with its compiled code.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { build } from "esbuild";
import { AS_COMMONJS, FOR_NODE, noProfiler } from "./options.js";

/** Every call of the hook needs these packages. Each other one is a file of its own, read only when it is needed. */
const ALWAYS_NEEDED = /^(?:node:|@noble\/hashes|better-sqlite3|picomatch|unbash)/;

/** Only the functions that these events call are saved, since the time to load compiled code grows with its size. */
const EVERYDAY_EVENTS = [
  ["PostToolUse", "git status && npm test"],
  ["PreToolUse", "git status && npm test"],
  ["PreToolUse", "cd src && CI=1 npm run build -- --name \"$HOME\" > build.log 2>&1; grep -n 'a b' *.ts | tail -5"],
];

const SAVE_COMPILED_CODE = `
  const { hookScript } = require(process.argv[1]);
  process.on("exit", () => fs.writeFileSync("dist/hook.cache", hookScript.createCachedData()));`;

export async function buildHook() {
  const libraries = new Set();
  const hook = await build({
    ...FOR_NODE,
    entryPoints: ["src/cli/hook.ts"],
    format: "cjs",
    supported: { "dynamic-import": false },
    // The launcher calls this function.
    banner: { js: '(function (require, bundleUrl) {"use strict";' },
    footer: { js: "})" },
    define: { "import.meta.url": "bundleUrl" },
    plugins: [separateLibraries(libraries)],
    minify: true,
    write: false,
  });
  writeFileSync("dist/hook.cjs", asAscii(hook.outputFiles[0].text));
  const separate = await build({
    ...FOR_NODE,
    ...AS_COMMONJS,
    entryPoints: [...libraries].map((name) => ({ in: name, out: name })),
    outdir: "dist/hook-libraries",
    plugins: [noProfiler],
    minify: true,
  });
  precompile();
  return [hook, separate];
}

function separateLibraries(libraries) {
  return {
    name: "separate-libraries",
    setup(bundler) {
      bundler.onResolve({ filter: /^[^.]/ }, ({ path, importer }) => {
        if (
          relative(".", importer).startsWith("node_modules") ||
          ALWAYS_NEEDED.test(path) ||
          FOR_NODE.external.includes(path)
        )
          return;
        libraries.add(path);
        return { path: `./hook-libraries/${path}.cjs`, external: true };
      });
    },
  };
}

/** ASCII is read without decoding. esbuild escapes all but regular expressions. */
function asAscii(source) {
  return source.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Each run starts from the code that the last one saved, and adds to it. The hook only reads these commands. */
function precompile() {
  const cwd = mkdtempSync(join(tmpdir(), "dojo-build-"));
  try {
    for (const folder of [".git", "src"]) mkdirSync(join(cwd, folder));
    writeFileSync("dist/hook.cache", "");
    for (const [hook_event_name, command] of EVERYDAY_EVENTS)
      execFileSync(process.execPath, ["-e", SAVE_COMPILED_CODE, "./dist/dojo.js", "hook", "claude"], {
        env: { HOME: cwd },
        input: JSON.stringify({ session_id: "s", hook_event_name, cwd, tool_name: "Bash", tool_input: { command } }),
      });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
