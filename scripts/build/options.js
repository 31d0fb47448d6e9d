export const FOR_NODE = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  // Only better-sqlite3 12 imports `bindings`, to search for a native module that Dojo names itself.
  // oxc-parser has a native module for each system, so it is installed and not bundled.
  external: ["bindings", "oxc-parser"],
  metafile: true,
  logLevel: "warning",
};

export const AS_COMMONJS = { format: "cjs", outExtension: { ".js": ".cjs" } };

/** A plugin that puts `contents` in place of a package, for the importers that match. */
export function replacePackage(name, importers, contents) {
  const filter = new RegExp(`^${name}$`);
  return {
    name,
    setup(bundler) {
      bundler.onResolve({ filter }, ({ path, importer }) =>
        importers.test(importer) ? { path, namespace: "replaced" } : undefined,
      );
      bundler.onLoad({ filter, namespace: "replaced" }, () => ({ contents }));
    },
  };
}

// secretlint's profiler keeps a mark of every scan and searches them all at the next, so each scan is slower than the last.
export const noProfiler = replacePackage(
  "@secretlint/profiler",
  /./,
  "export const secretLintProfiler = { mark() {} };",
);
