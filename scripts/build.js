import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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
const { metafile } = await build({
  metafile: true,
  entryPoints: { dojo: "src/cli/main.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  external: ["better-sqlite3"],
  plugins: [asciiWidths],
  minifyWhitespace: true,
  minifySyntax: true,
  // Some dependencies are CommonJS, and call require() for Node's own modules.
  banner: {
    js: '#!/usr/bin/env node\nimport { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  logLevel: "warning",
});
chmodSync("dist/dojo.js", 0o755);

const bundled = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
);
const licences = [...bundled].sort().flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[sc]e/i.test(name))
    .map((name) => `${folder.replace(/^.*node_modules\//, "")}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`),
);
writeFileSync("dist/THIRD-PARTY-LICENSES", licences.join("\n\n"));
