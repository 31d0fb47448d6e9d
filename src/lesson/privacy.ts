import { homedir, tmpdir } from "node:os";
import { escapeRegExp } from "../core/words.ts";

/** Paths under /usr, /etc or /dev are the same everywhere and tell nothing. A route such as /api/users is no path. */
const PERSONAL_ROOTS = ["home", "Users", "root", "tmp", "var", "private", "mnt", "media", "srv", "opt", "Volumes"];

/** Finds the absolute paths in a text that tell of one machine. */
export function localPathPattern(checkout: string): RegExp {
  const own = [checkout, homedir(), tmpdir()].flatMap((path) => {
    const [, top = ""] = path.split("/");
    return top === "usr" ? [path.slice(1)] : top === "" ? [] : [top];
  });
  const roots = [...new Set([...PERSONAL_ROOTS, ...own])].map(escapeRegExp).join("|");
  return new RegExp(`(?:(?<![\\w.~$}*)\\]/-])|(?<=file://|\\s-[A-Za-z]))/(?:${roots})/[^\\s'"\`;|&)]*`, "g");
}

/** Keeps the last part of each such path. */
export function withoutLocalPaths(text: string, checkout: string): string {
  return text
    .replaceAll(`${checkout}/`, "")
    .replace(localPathPattern(checkout), (path) => path.replace(/.*\/(?=.)/, ""));
}
