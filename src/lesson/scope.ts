import picomatch from "picomatch";
import { folderOf, isWithin } from "../core/paths.ts";

export const EVERYWHERE = "**";
const LONGEST_GLOB = 300;
/** Matching takes time to the power of their number. */
const MOST_WILDCARDS = 6;
const WILD = /[*?{]/;

const matchers = new Map<string, (path: string) => boolean>();

/** Why a glob cannot be a scope, or undefined if it can. */
export function problemInGlob(glob: string): string | undefined {
  if (glob.length > LONGEST_GLOB) return `it is longer than ${LONGEST_GLOB} characters`;
  if (/[\p{C}\p{Zl}\p{Zp}]/u.test(glob)) return "it holds a control character";
  if (glob.includes("\\")) return "it holds a backslash; folders are separated by /";
  if (glob.startsWith("!")) return "a scope cannot exclude";
  if ((glob.match(/\*+|\{/g) ?? []).length > MOST_WILDCARDS) return `it has more than ${MOST_WILDCARDS} wildcards`;
  if (/\{[^}]*\.\./.test(glob) || glob.split("/").some((part) => /^(?:|\.\.?|\.git)$/i.test(part)))
    return "it is not a path inside the repository";
  return undefined;
}

export function isLiteral(glob: string): boolean {
  return !WILD.test(glob);
}

/** The deepest folder that holds all that a glob matches. The root is "". */
export function baseOf(glob: string): string {
  return folderOf(glob.split(WILD, 1)[0] ?? "");
}

/** The longest text that every path which a glob matches must hold. */
export function needleOf(glob: string): string {
  const literals = glob.split(/\/?\*\*\/?|\{.*\}|[*?]/);
  return literals.reduce((longest, each) => (each.length > longest.length ? each : longest));
}

/** Only `*`, `**`, `?` and `{a,b}` are special, since real paths hold brackets, as in app/(shop)/[id]. */
export function matchesFile(glob: string, path: string): boolean {
  if (isLiteral(glob)) return glob === path;
  let matcher = matchers.get(glob);
  if (matcher === undefined) {
    matcher = picomatch(glob.replace(/[()[\]|+@!"]/g, "\\$&"), { dot: true, noextglob: true });
    matchers.set(glob, matcher);
  }
  return matcher(path);
}

/** Whether a glob can match some file under a folder. */
export function reachesInto(glob: string, folder: string): boolean {
  const base = baseOf(glob);
  if (isWithin(base, folder)) return true;
  if (!isWithin(folder, base) || isLiteral(glob)) return false;
  const parts = glob.split(/\/(?![^{]*\})/);
  const depth = folder.split("/").length;
  const open = parts.indexOf("**");
  const leading = parts.slice(0, open >= 0 && open < depth ? open + 1 : depth);
  return (open >= 0 || parts.length > depth) && matchesFile(leading.join("/"), folder);
}
