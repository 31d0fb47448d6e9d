import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { buildHook } from "./build/hook.js";
import { AS_COMMONJS, FOR_NODE, noProfiler, replacePackage } from "./build/options.js";

const GRAMMARS = ["go", "python", "rust"];

// On Node 20 npm passes over better-sqlite3 13, so an install without scripts leaves no version to bundle.
execFileSync(process.execPath, ["scripts/sqlite/install.js", "--ignore-scripts"], { stdio: "inherit" });

rmSync("dist", { recursive: true, force: true });
await buildLauncher();
const results = await Promise.all([buildCommands(), buildHook(), buildProbes(), buildPrograms(), buildPage()]);
writeLicenses([...results.flat().flatMap(({ metafile }) => Object.keys(metafile.inputs)), ...copyParsers()]);

async function buildLauncher() {
  await build({
    ...FOR_NODE,
    entryPoints: ["src/cli/launcher.ts"],
    outfile: "dist/dojo.js",
    format: "cjs",
    banner: { js: "#!/usr/bin/env node" },
  });
  chmodSync("dist/dojo.js", 0o755);
  // Node starts a script 3 ms sooner than a module.
  writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
}

/** Each `import()` starts a chunk, so a command loads only the code that it uses. */
function buildCommands() {
  return build({
    ...FOR_NODE,
    entryPoints: { main: "src/cli/main.ts", mcp: "src/mcp/main.ts", serve: "src/bridge/main.ts" },
    outdir: "dist",
    format: "esm",
    outExtension: { ".js": ".mjs" },
    splitting: true,
    // The model and MCP libraries keep all of zod. With a copy of their own, a trial loads a quarter of it.
    alias: { "zod/v4": "./node_modules/zod/v4/index.cjs" },
    plugins: [
      noProfiler,
      // yargs lays out its help on every run, and its Unicode widths would add a sixth to a small trial. The help is ASCII.
      replacePackage("string-width", /node_modules.(?:yargs|cliui)\b/, "export default (text) => text.length;"),
    ],
    // Names are kept, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
  });
}

/** A probe runs inside a test runner. One that is not TypeScript is shipped as it is, from any runner's folder. */
async function buildProbes() {
  const result = await build({
    ...FOR_NODE,
    ...AS_COMMONJS,
    entryPoints: ["src/runners/probes/preload.ts", "src/runners/probes/shim.ts"],
    outdir: "dist/probes",
  });
  for (const file of readdirSync("src/runners", { recursive: true }).filter((name) => /\.(?!ts$|pyc$)\w+$/.test(name)))
    copyFileSync(`src/runners/${file}`, `dist/probes/${basename(file)}`);
  return result;
}

/** These are copied into a reality and run there, so each is one file. */
function buildPrograms() {
  return build({
    ...FOR_NODE,
    ...AS_COMMONJS,
    entryPoints: {
      "fault-injector": "src/chaos/injector/main.ts",
      "service-host": "src/services/host.ts",
      "tool-process": "src/agent/tool-process/main.ts",
    },
    outdir: "dist/programs",
  });
}

function buildPage() {
  // The review page shares its wording with the text reports, and uses none of their parts that need Node.
  const withoutNode = {
    name: "without-node",
    setup(bundler) {
      bundler.onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false }));
    },
  };
  return build({
    entryPoints: { page: "src/web/main.tsx" },
    outdir: "dist/page",
    bundle: true,
    minify: true,
    target: "es2023",
    banner: { js: "/*! Includes Preact: MIT License, Copyright (c) 2015-present Jason Miller */" },
    plugins: [withoutNode],
    metafile: true,
    logLevel: "warning",
  });
}

function copyParsers() {
  const files = [
    "node_modules/web-tree-sitter/web-tree-sitter.wasm",
    ...GRAMMARS.map((name) => `node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`),
  ];
  mkdirSync("dist/parsers");
  for (const file of files) copyFileSync(file, `dist/parsers/${basename(file)}`);
  return files;
}

function writeLicenses(shippedFiles) {
  const packages = new Set(shippedFiles.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const licenses = [...packages].sort().flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[sc]e/i.test(name))
      .map((name) => `${folder.replace(/^.*node_modules\//, "")}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`),
  );
  writeFileSync("dist/THIRD-PARTY-LICENSES", licenses.join("\n\n"));
}
