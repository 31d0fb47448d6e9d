import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";

const FACES = { main: "src/cli/main.ts", hook: "src/cli/hook.ts", mcp: "src/mcp/main.ts", serve: "src/bridge/main.ts" };
const SELDOM_USED = [
  "@ai-sdk/anthropic",
  "@ai-sdk/openai-compatible",
  "@modelcontextprotocol/client",
  "@modelcontextprotocol/client/stdio",
  "@opentelemetry/api",
  "@opentelemetry/exporter-trace-otlp-http",
  "@opentelemetry/resources",
  "@opentelemetry/sdk-trace-base",
  "undici",
  "@secretlint/core",
  "@secretlint/secretlint-rule-preset-recommend",
  "bullmq",
  "ioredis",
  "croner",
  "execa",
  "fast-xml-parser",
  "jsonc-parser",
  "yaml",
  "log-update",
  "picomatch",
  "simple-git",
  "smol-toml",
  "tap-parser",
  "unbash",
  "web-tree-sitter",
];
/** BullMQ uses the same copy of the Redis client as Dojo. */
const sharedBy = (name) => (name === "bullmq" ? ["ioredis"] : []);

// yargs lays out its help on every run, and its Unicode width tables take 25 ms to load. Dojo's help is ASCII.
const asciiWidths = {
  name: "ascii-widths",
  setup(bundler) {
    bundler.onResolve({ filter: /^string-width$/ }, ({ importer, path }) =>
      /node_modules.(?:yargs|cliui)\b/.test(importer) ? { path, namespace: "ascii" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "ascii" }, () => ({ contents: "export default (text) => text.length;" }));
  },
};

// secretlint's profiler keeps a mark of every scan and searches them all at the next, so each scan is slower than the last.
const noProfiler = {
  name: "no-profiler",
  setup(bundler) {
    bundler.onResolve({ filter: /^@secretlint\/profiler$/ }, ({ path }) => ({ path, namespace: "profiler" }));
    bundler.onLoad({ filter: /./, namespace: "profiler" }, () => ({
      contents: "export const secretLintProfiler = { mark() {} };",
    }));
  },
};

// Most hooks need neither module, and loading them takes a millisecond. So each waits until its function is called.
const ON_FIRST_CALL = {
  picomatch: 'export default (...args) => require("picomatch")(...args);',
  "node:os":
    'export const homedir = () => process.env.HOME || require("node:os").homedir();\nexport const tmpdir = () => require("node:os").tmpdir();',
};
const onFirstCall = {
  name: "on-first-call",
  setup(bundler) {
    bundler.onResolve({ filter: /^(?:picomatch|node:os)$/ }, ({ path, namespace }) =>
      namespace === "deferred" ? { path, external: true } : { path, namespace: "deferred" },
    );
    bundler.onLoad({ filter: /./, namespace: "deferred" }, ({ path }) => ({ contents: ON_FIRST_CALL[path] }));
  },
};

// On Node 20 npm passes over better-sqlite3 13, so an install without scripts leaves no version to bundle.
execFileSync(process.execPath, ["scripts/sqlite/install.js", "--ignore-scripts"], { stdio: "inherit" });

rmSync("dist", { recursive: true, force: true });
const common = { bundle: true, platform: "node", target: "node20.19", logLevel: "warning" };
await build({
  ...common,
  entryPoints: ["src/cli/launcher.ts"],
  outfile: "dist/dojo.js",
  format: "cjs",
  banner: { js: "#!/usr/bin/env node" },
});
chmodSync("dist/dojo.js", 0o755);
// Node starts a script 3 ms sooner than a module.
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');

// These run inside a reality.
await build({
  ...common,
  entryPoints: {
    preload: "src/runners/probes/preload.ts",
    shim: "src/runners/probes/shim.ts",
    storm: "src/chaos/injector/main.ts",
    hands: "src/agent/tool-process/main.ts",
  },
  outdir: "dist/probes",
  format: "cjs",
  outExtension: { ".js": ".cjs" },
});
await build({
  ...common,
  entryPoints: { "fault-injector": "src/chaos/injector/main.ts", "tool-process": "src/agent/tool-process/main.ts" },
  outdir: "dist/programs",
  format: "cjs",
  outExtension: { ".js": ".cjs" },
});
// A probe in another language is shipped as it is, from any runner's folder.
for (const file of readdirSync("src/runners", { recursive: true }).filter((name) => /\.(?!ts$|pyc$)\w+$/.test(name)))
  copyFileSync(`src/runners/${file}`, `dist/probes/${basename(file)}`);

mkdirSync("dist/parsers");
const grammars = ["go", "python", "rust"].map((name) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`);
for (const file of ["web-tree-sitter/web-tree-sitter.wasm", ...grammars])
  copyFileSync(`node_modules/${file}`, `dist/parsers/${basename(file)}`);

// The review page shares its wording with the text reports, and uses none of their parts that need Node.
const withoutNode = {
  name: "without-node",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false }));
  },
};
const page = await build({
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

/** Makes one function, which the launcher calls. A module in it is evaluated only when it is first imported. */
async function bundle(name, entry, external) {
  const { metafile, outputFiles } = await build({
    ...common,
    ...entry,
    format: "cjs",
    mainFields: ["module", "main"],
    external,
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "bundleUrl" },
    banner: {
      js: '(function (require, bundleUrl) {"use strict"; var module = { exports: {} }, __dirname = "", __filename = "";',
    },
    footer: { js: "return module.exports; })" },
    plugins: [asciiWidths, noProfiler, ...(name === "hook" ? [onFirstCall] : [])],
    minifyWhitespace: true,
    minifySyntax: true,
    // Short names spoil a stack trace, so only the bundles that an agent waits for get them.
    minifyIdentifiers: name === "hook" || name === "unbash",
    metafile: true,
    write: false,
  });
  // ASCII is read without decoding. esbuild escapes all but regular expressions.
  const source = outputFiles[0].text.replace(
    /[^\0-\x7f]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const path = `dist/bundles/${name.replaceAll("/", "+")}`;
  writeFileSync(`${path}.cjs`, source);
  // V8 compiles a function on its first call unless told otherwise, and accepts only code saved under its usual flags.
  setFlagsFromString("--no-lazy");
  const compiled = new Script(source, { filename: `${name}.cjs` });
  setFlagsFromString("--lazy");
  writeFileSync(`${path}.cache`, compiled.createCachedData());
  return Object.keys(metafile.inputs);
}

mkdirSync("dist/bundles");
// Only better-sqlite3 12 imports `bindings`, to search for a native module that Dojo names itself.
const inputs = await Promise.all([
  Object.keys(page.metafile.inputs),
  grammars.map((file) => `node_modules/${file}`),
  ...Object.entries(FACES).map(([name, entry]) =>
    bundle(name, { entryPoints: [entry] }, ["bindings", "oxc-parser", ...SELDOM_USED]),
  ),
  ...SELDOM_USED.map((name) =>
    bundle(name, { stdin: { contents: `module.exports = require("${name}");`, resolveDir: "." } }, sharedBy(name)),
  ),
]);

const bundled = new Set(inputs.flat().flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
const licences = [...bundled].sort().flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[sc]e/i.test(name))
    .map((name) => `${folder.replace(/^.*node_modules\//, "")}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`),
);
writeFileSync("dist/THIRD-PARTY-LICENSES", licences.join("\n\n"));
