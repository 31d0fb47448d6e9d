// npm runs this after `npm ci`, before it packs, and in a temporary clone when it installs from a Git URL.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";

// Standard output stays empty, since `npm pack` prints the tarball's name there.
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

// A global install hands its global mode down to the install in the clone, which then fetches no build tools.
if (!existsSync("node_modules/esbuild")) {
  run("npm ci --global=false --location=project --prefix . --include=dev --ignore-scripts --no-audit --no-fund");
}
run(`"${process.execPath}" scripts/build.js`);

// That inner install also links the clone into the global folder. npm would unpack Dojo through the link, delete the
// clone, and exit 0 with nothing installed. This script runs once more after it, and then puts a real folder back.
const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: isInner } = process.env;
if (prefix && !isInner && /_cacache.tmp.git-clone/.test(process.cwd())) {
  const installed = join(prefix, "lib/node_modules", name);
  const isLink = lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && existsSync(installed) && realpathSync(installed) === process.cwd()) {
    rmSync(installed);
    mkdirSync(installed);
  }
}
