import { inFolder, upwardFrom } from "../../core/paths.ts";
import type { ListedFiles } from "../../git/reader.ts";
import { callsIn } from "../../shell/calls.ts";
import { quote } from "../../shell/quote.ts";
import { repositoryPath } from "../tree-paths.ts";
import { managerFor } from "./managers.ts";
import { nearestPackage, type Package } from "./workspaces.ts";

const BUILDS = ["build", "compile", "bundle", "transpile"];
/** These also install Git hooks and the like, so they count only where they look like a build. */
const LIFECYCLE = ["prepare", "prepack", "install", "postinstall"];
const LOOKS_LIKE_BUILD = /\b(?:tsc|tsup|tsdown|rollup|esbuild|webpack|babel|swc|unbuild|node-gyp|build|compile)\b/;
const NEVER_ENDS = /\b(?:watch|dev|serve)\b/;
export const GENERATES = /^(?:[\w-]+:)?(?:generate|codegen|gen)(?::[\w-]+)?$/;

/** The scripts that build a package, in order. */
export function buildScriptsOf({ scripts }: Package): string[] {
  const has = (name: string): boolean => typeof scripts[name] === "string";
  const whole = BUILDS.find(has);
  if (whole !== undefined) return [whole];
  const parts = Object.keys(scripts).filter(
    (name) => /^(?:build|compile):/.test(name) && !NEVER_ENDS.test(`${name} ${scripts[name]}`) && !/docs?$/.test(name),
  );
  return parts.length > 0 ? parts : LIFECYCLE.filter((name) => LOOKS_LIKE_BUILD.test(`${scripts[name]}`)).slice(0, 1);
}

export async function lineRunning(names: readonly string[], folder: string, files: ListedFiles): Promise<string> {
  const manager = await managerFor(folder, files);
  return names.map((name) => `${manager} run ${quote(name)}`).join(" && ");
}

/** A package with no script of its own is built by Nx, or by the script of a package above it, as with `tsc -b`. */
export async function buildLineOf(folder: string, files: ListedFiles): Promise<string | undefined> {
  for (const [steps, above] of upwardFrom(folder).entries()) {
    const owner = await nearestPackage(above, files);
    const names = owner?.folder === above ? buildScriptsOf(owner) : [];
    const move = steps === 0 ? "" : `cd ${"../".repeat(steps)} && `;
    if (names.length > 0) return `${move}${await lineRunning(names, above, files)}`;
    if (/"build"\s*:/.test((await files.text(inFolder(above, "project.json"))) ?? "")) return `${move}npx nx build`;
  }
  return undefined;
}

/** The text of some scripts, of the scripts that they run, and of the project's own programs that any of them names. */
export async function textBehind(names: readonly string[], owner: Package, files: ListedFiles): Promise<string> {
  const texts: string[] = [];
  const reached = new Set(names);
  for (const name of reached) {
    const line = owner.scripts[name];
    if (typeof line !== "string") continue;
    texts.push(line);
    for (const word of callsIn(line).flatMap(({ program, args }) => [program, ...args])) {
      if (Object.hasOwn(owner.scripts, word)) reached.add(word);
      const path = /\.(?:[cm]?[jt]s|sh|py)$/.test(word) ? repositoryPath(owner.folder, word) : undefined;
      if (path) texts.push((await files.text(path)) ?? "");
    }
  }
  return texts.join("\n");
}

/** The words of a script or a program that may be paths, without a leading `./` or a wildcard's part. */
export function pathsIn(text: string): Set<string> {
  const words = text.match(/[\w@./-]+/g) ?? [];
  return new Set(words.map((word) => word.replace(/^\.?\/|\/$/g, "")));
}
