// npm runs this after `npm ci`, before it packs, and in a temporary clone when it installs from a Git URL.
import { execSync } from "node:child_process";
import { copyFileSync, existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";

// npm refuses this setting of a global install inside a project.
delete process.env.npm_config_allow_scripts;

// Standard output stays empty, since `npm pack` prints the tarball's name there.
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

// A global install hands its global mode down to the install in the clone, which then fetches no build tools.
const installIn = (folder, flag) =>
  run(`npm ci ${flag} --global=false --location=project --prefix "${folder}" --ignore-scripts --no-audit --no-fund`);
if (!["esbuild", "dojo-sqlite-setup"].every((name) => existsSync(`node_modules/${name}`)))
  installIn(".", "--include=dev");

// A clone that is only packed needs no native module.
const isTemporaryClone = /_cacache.tmp.git-clone/.test(process.cwd());
if (!isTemporaryClone && process.env.npm_command !== "pack") run(`"${process.execPath}" scripts/sqlite/install.js`);
run(`"${process.execPath}" scripts/build.js`);

// That inner install also puts a link to the clone in place of the folder that npm has begun to fill. npm would unpack
// Dojo through the link and then delete the clone. This script runs once more in between, and restores the folder.
const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: isInner } = process.env;
if (prefix && !isInner && isTemporaryClone) {
  const installed = join(prefix, "lib/node_modules", name);
  const isLink = lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && existsSync(installed) && realpathSync(installed) === process.cwd()) {
    rmSync(installed);
    mkdirSync(installed);
    const manifests = ["package.json", "package-lock.json"];
    for (const file of manifests) copyFileSync(file, join(installed, file));
    installIn(installed, "--omit=dev");
    // The package brings its own copy, which npm would not unpack through this link.
    rmSync(join(installed, "node_modules/dojo-sqlite-setup"));
  }
}
