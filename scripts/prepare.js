// npm runs this after `npm ci`, before it packs, and in a temporary clone when it installs from a Git URL.
import { execSync } from "node:child_process";
import { copyFileSync, existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";

// Standard output stays empty, since `npm pack` prints the tarball's name there.
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

// A global install hands its global mode down to the install in the clone, which then fetches no build tools.
const installIn = (folder, flag) =>
  run(`npm ci ${flag} --global=false --location=project --prefix "${folder}" --ignore-scripts --no-audit --no-fund`);
if (!existsSync("node_modules/esbuild")) installIn(".", "--include=dev");
run(`"${process.execPath}" scripts/build.js`);

// That inner install also puts a link to the clone in place of the folder that npm has begun to fill. npm would unpack
// Dojo through the link and then delete the clone. This script runs once more in between, and restores the folder.
const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: isInner } = process.env;
if (prefix && !isInner && /_cacache.tmp.git-clone/.test(process.cwd())) {
  const installed = join(prefix, "lib/node_modules", name);
  const isLink = lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && existsSync(installed) && realpathSync(installed) === process.cwd()) {
    rmSync(installed);
    mkdirSync(installed);
    const manifests = ["package.json", "package-lock.json"];
    for (const file of manifests) copyFileSync(file, join(installed, file));
    installIn(installed, "--omit=dev");
  }
}
