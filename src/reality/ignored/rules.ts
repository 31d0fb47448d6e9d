import { lstatSync, type Stats } from "node:fs";
import { SETTINGS_PATH } from "../../config/paths.ts";
import { DRAFT_PREFIX } from "../../core/files.ts";
import { existing } from "../../core/mentions.ts";
import { folderOf, isWithin, nameOf } from "../../core/paths.ts";
import { allNames, anyName } from "../../ecosystems/names.ts";
import { looksSecret } from "../secret-names.ts";
import { isCheckout } from "./survey.ts";

/** A cache goes by a file's size and second, or replays a whole run, and could hand one arm the other's code. */
const CACHE = new RegExp(
  `^${anyName([...allNames("caches"), ...allNames("cacheFiles"), `${DRAFT_PREFIX}*`, ".gradle"])}$`,
);
const OUTPUT_FOLDERS = [
  ...allNames("buildFolders"),
  ...["out", "lib", "esm", "cjs", "obj", "_build", "build-*", "dist-*", "cmake-build-*", "builddir", "CMakeFiles"],
  ...["gen", "generated", "__generated__", ".nuxt", ".svelte-kit", "*.egg-info", "*.dist-info"],
];
const IN_OUTPUT_FOLDER = new RegExp(`(?:^|/)${anyName(OUTPUT_FOLDERS)}/`);
const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|s?css|map|tsbuildinfo|py[ix]?|go|rs|rb|php|java|kt|scala|cs|swift|[ch](?:c|h|pp|xx)?|inc|proto)$/;
const COMPILED = /\.(?:[oad]|so(?:\.\d+)*|l[oa]|dylib|node|wasm|class|jar|beam|mo)$/;
/** Such code is ignored because it holds one person's settings, as `local_settings.py` does. */
const PERSONAL =
  /secret|credential|passw|token|private|apikey|(?:^|[/._-])(?:local|env(?:ironments?)?|keys?|auth|creds|conf(?:ig\w*)?|settings)(?:[/._-]|$)|config\.\w+$|(?:^|\/)\./i;
const CLUTTER = /(?:^|\/)(?:\.idea|\.vscode|[^/]*\.log|\.env[^/]*)$/;

/** What no reality gets: caches, Dojo's own folder and other checkouts. A clone that a build has fetched is part of that build. */
export function isNeverGiven(root: string, path: string, stats: Stats): boolean {
  if (isCache(path) || path === folderOf(SETTINGS_PATH)) return true;
  // Both arms would build into the one folder that it leads to.
  if (stats.isSymbolicLink() && isOutputFolder(nameOf(path)))
    return !isWithin(existing(`${root}/${path}`) ?? root, root);
  if (!stats.isDirectory() || !isCheckout(`${root}/${path}`)) return false;
  return !IN_OUTPUT_FOLDER.test(path) || lstatSync(`${root}/${path}/.git`).isFile();
}

export function isOutputFolder(path: string): boolean {
  return IN_OUTPUT_FOLDER.test(`${path}/`);
}

/** Whether a path is, or may hold, code or build output. Anything else may be a secret. */
export function isCodeOrOutput(path: string, stats: Stats): boolean {
  if (looksSecret(nameOf(path))) return false;
  if (stats.isDirectory()) return isOutputFolder(path) || !PERSONAL.test(path);
  return IN_OUTPUT_FOLDER.test(path) || COMPILED.test(path) || (CODE.test(path) && !PERSONAL.test(path));
}

/** No build depends on its time, and no one needs to be told that it was left out. */
export function isClutter(path: string): boolean {
  return CLUTTER.test(path) || isCache(path);
}

export function isCache(path: string): boolean {
  return CACHE.test(nameOf(path));
}
