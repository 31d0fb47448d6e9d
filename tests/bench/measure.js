import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { buildSync } from "esbuild";

export const DOJO = fileURLToPath(new URL("../../dist/dojo.js", import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), "dojo-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

// Both sides get the same bare environment, so that no setting of the machine slows one of them.
export const env = {
  PATH: process.env.PATH,
  HOME: scratch,
  GIT_AUTHOR_NAME: "bench",
  GIT_AUTHOR_EMAIL: "bench@localhost",
  GIT_COMMITTER_NAME: "bench",
  GIT_COMMITTER_EMAIL: "bench@localhost",
};

export function sh(line, cwd, extra = {}) {
  return execFileSync("sh", ["-ec", line], { cwd, env: { ...env, ...extra }, encoding: "utf8" });
}

export function write(root, path, content) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
}

export function timeMs(work) {
  const startedAt = performance.now();
  work();
  return performance.now() - startedAt;
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The exports of some modules of `src`, for timing in process. */
export async function importSource(...modules) {
  const outfile = join(dirname(DOJO), `bench-${process.pid}.mjs`);
  const contents = modules.map((name) => `export * from "../src/${name}.ts";`).join("\n");
  buildSync({
    stdin: { contents, resolveDir: dirname(DOJO) },
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
    outfile,
  });
  return import(pathToFileURL(outfile)).finally(() => rmSync(outfile));
}
