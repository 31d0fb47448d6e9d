// Installs a better-sqlite3 that loads in this Node, unless Dojo has one. docs/decisions.md says why this is a package.
// With --ignore-scripts it makes sure only of the JavaScript, which is all that a build needs.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const NAME = "better-sqlite3";
/** The last version that has a binary for Node 20 to download. It compiles where it has none. */
const FALLBACK_VERSION = "12.9.0";
/** SQLite's source and the compiler's leftovers are most of the package's size. */
const ONLY_FOR_COMPILING = ["deps", "build/Release/obj", "build/Release/obj.target", "build/Release/sqlite3.a"];

const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const isPackage = (folder) => existsSync(join(folder, "package.json"));

// This package lies inside Dojo's, except that Yarn puts it alongside.
const root = ["../..", "../hardknock-dojo"]
  .map((path) => fileURLToPath(new URL(path, import.meta.url)))
  .find((folder) => isPackage(folder) && manifestOf(folder).name === "hardknock-dojo");
// Elsewhere there is nothing to set up. If SQLite does not load, Dojo names its own copy of this script.
if (root === undefined) process.exit(0);

const ignoresScripts = process.argv.includes("--ignore-scripts");
const isClone = existsSync(join(root, "src"));
// In a clone the tests import it too. In an installed copy, npm would prune it from the package's own node_modules.
const modules = join(root, isClone ? "node_modules" : "dist/node_modules");

const shipsBinaries = (version) => Number.parseInt(version, 10) >= 13;
/** Those binaries crash a Node that lacks Node-API 10. */
const fitsNode = (version) => !shipsBinaries(version) || Number(process.versions.napi) >= 10;

function works(folder) {
  if (!fitsNode(manifestOf(folder).version)) return false;
  const open = 'new (require(process.argv[1]))(":memory:").close()';
  return ignoresScripts || spawnSync(process.execPath, ["-e", open, folder]).status === 0;
}

function isInstalled() {
  const searched = createRequire(join(root, "dist/dojo.js")).resolve.paths(NAME);
  const folder = searched.map((path) => join(path, NAME)).find(isPackage);
  return folder !== undefined && works(folder);
}

/** The copy that Dojo has is replaced only by one that works. */
function install(version) {
  console.error(`Installing ${NAME} ${version} for Node ${process.versions.node}.`);
  mkdirSync(modules, { recursive: true });
  const project = mkdtempSync(join(modules, ".sqlite-"));
  try {
    const manifest = { dependencies: { [NAME]: version }, allowScripts: { [NAME]: true } };
    writeFileSync(join(project, "package.json"), JSON.stringify(manifest));
    const flags = [
      "--global=false --location=project --prefix=. --install-strategy=nested --no-audit --no-fund --loglevel=error",
      `--ignore-scripts=${ignoresScripts || shipsBinaries(version)}`,
    ];
    const { status } = spawnSync(`npm install ${flags.join(" ")}`, {
      cwd: project,
      env: {
        ...process.env,
        PATH: dirname(process.execPath) + delimiter + process.env.PATH,
        // npm refuses this setting of a global install inside a project.
        npm_config_allow_scripts: undefined,
      },
      shell: true,
      stdio: ["ignore", 2, 2],
    });
    const fetched = join(project, "node_modules", NAME);
    if (status !== 0) return false;
    // In a clone, `npm rebuild` may want them again.
    if (!isClone) for (const path of ONLY_FOR_COMPILING) rmSync(join(fetched, path), { recursive: true, force: true });
    if (!works(fetched)) return false;
    rmSync(join(modules, NAME), { recursive: true, force: true });
    renameSync(fetched, join(modules, NAME));
    return true;
  } finally {
    rmSync(project, { recursive: true, force: true });
  }
}

const versions = [manifestOf(root).optionalDependencies[NAME], FALLBACK_VERSION].filter(fitsNode);
if (!isInstalled() && !versions.some(install)) {
  console.error(
    `Dojo could not install ${NAME} for Node ${process.versions.node}. It needs npm and its registry, and either ` +
      "access to GitHub, or Python, make and a C++ compiler. With Node 22.14 or later, most systems need only npm.",
  );
  process.exitCode = 1;
}
