import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";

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

rmSync("dist", { recursive: true, force: true });
const common = { bundle: true, platform: "node", target: "node20.19", logLevel: "warning" };
await build({
  ...common,
  entryPoints: ["src/cli/launcher.ts"],
  outfile: "dist/dojo.js",
  format: "esm",
  banner: { js: "#!/usr/bin/env node" },
});
chmodSync("dist/dojo.js", 0o755);

// These run inside the user's test runner.
await build({
  ...common,
  entryPoints: ["src/runners/probes/preload.ts", "src/runners/probes/shim.ts"],
  outdir: "dist/probes",
  format: "cjs",
  outExtension: { ".js": ".cjs" },
});
copyFileSync("src/runners/probes/dojo_pytest.py", "dist/probes/dojo_pytest.py");

// One function, which the launcher calls. A module in it is evaluated only when a command first imports it.
const { metafile } = await build({
  ...common,
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/bundle.cjs",
  format: "cjs",
  external: ["better-sqlite3"],
  define: { "import.meta.url": "bundleUrl" },
  banner: { js: '(function (require, bundleUrl) {"use strict";' },
  footer: { js: "})" },
  plugins: [asciiWidths],
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
});

// V8 compiles a function on its first call unless told otherwise, and accepts only code saved under its usual flags.
setFlagsFromString("--no-lazy");
const compiled = new Script(readFileSync("dist/bundle.cjs", "utf8"), { filename: "bundle.cjs" });
setFlagsFromString("--lazy");
writeFileSync("dist/bundle.cache", compiled.createCachedData());

const bundled = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
);
const licences = [...bundled].sort().flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[sc]e/i.test(name))
    .map((name) => `${folder.replace(/^.*node_modules\//, "")}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`),
);
writeFileSync("dist/THIRD-PARTY-LICENSES", licences.join("\n\n"));
