import { join } from "node:path";
import { writeFiles } from "./repo.ts";

/** Packs version `version` of a package `dep`, which exports its version, and returns the spec that installs it. */
export function packDep(repo, version) {
  const folder = join(repo.outside, `dep-${version}`);
  writeFiles(folder, {
    "package/package.json": { name: "dep", version },
    "package/index.js": `module.exports = "${version}";\n`,
  });
  repo.sh(`mkdir -p packs; tar czf packs/dep-${version}.tgz -C "${folder}" package`);
  return `file:packs/dep-${version}.tgz`;
}

/** A workspace whose app tests a library that is broken in HEAD. */
export const WORKSPACE = {
  ".gitignore": "node_modules\n",
  "package.json": {
    name: "root",
    private: true,
    workspaces: ["packages/*"],
    scripts: { test: "node packages/app/test.js" },
  },
  "packages/lib/package.json": { name: "lib", version: "1.0.0" },
  "packages/lib/index.js": "module.exports = 'bad';\n",
  "packages/app/package.json": { name: "app", version: "1.0.0", dependencies: { lib: "1.0.0" } },
  "packages/app/test.js": "require('assert').equal(require('lib'), 'good');\n",
};
export const WORKSPACE_FIX = { "packages/lib/index.js": "module.exports = 'good';\n" };
