import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ifPresent, readText } from "../core/files.ts";
import { folderOf, isWithin, nameOf } from "../core/paths.ts";
import type { Dependency } from "../ecosystems/packages.ts";

// A sibling is a folder or file outside the checkout that the project depends on by its path, such as ../rates.

/** A file that may name siblings, by its path from the root. */
export type Manifest = readonly [path: string, text: string];

/** A folder with one of these is a package. */
export const PACKAGE_MANIFESTS = [
  "package.json",
  "Cargo.toml",
  "go.mod",
  "pyproject.toml",
  "setup.py",
  "tsconfig.json",
];

const MAY_LEAD_OUT = /\.\.\/|(?:file|link|portal):\/|(?:path *= *["']|=> *|-e +)\//;
const PATH_VALUE = /^(?:.*?(?:file|link|portal):(?:\/\/(?=\/))?|-[er] *)?((?:\.\/)?\.\.\/[^*[#]*|\/[^*[#]+)/;
const MOST_SIBLINGS = 200;

/** The absolute paths of the siblings that some manifests or links name, and of those that these name in turn. */
export async function findSiblings(
  checkout: string,
  manifests: readonly Manifest[],
  links: readonly string[],
): Promise<string[]> {
  const siblings = new Set<string>();
  const add = (path: string): void => {
    const isOutside = !isWithin(path, checkout) && !isWithin(checkout, path) && path !== "/";
    if (!isOutside || siblings.size >= MOST_SIBLINGS) return;
    // TypeScript lets `extends` leave out the ending.
    const found = [path, `${path}.json`].find(existsSync);
    if (found !== undefined) siblings.add(found);
  };
  const addNamed = async (file: string, text: string): Promise<void> => {
    for (const path of await pathsIn(nameOf(file), text)) {
      const target = resolve(dirname(file), path);
      if (!path.startsWith("/") || isPackage(target)) add(target);
    }
  };
  for (const [path, text] of manifests) await addNamed(join(checkout, path), text);
  for (const link of links) for (const target of targetOf(link)) add(target);
  for (const sibling of siblings) {
    const files = sibling.endsWith(".json") ? [sibling] : PACKAGE_MANIFESTS.map((name) => join(sibling, name));
    for (const file of files) await addNamed(file, readable(file));
  }
  return [...siblings];
}

export function isPackage(folder: string): boolean {
  return PACKAGE_MANIFESTS.some((name) => existsSync(join(folder, name)));
}

/** The links at the top of each `node_modules`, as `npm link` makes them with no word in a manifest. */
export function installedLinks(checkout: string, dependencies: readonly Dependency[]): string[] {
  const linksIn = (folder: string): string[] =>
    (ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
      if (entry.isSymbolicLink()) return join(folder, entry.name);
      return entry.name.startsWith("@") ? linksIn(join(folder, entry.name)) : [];
    });
  return dependencies
    .filter(
      ({ path, source }) => nameOf(path) === "node_modules" && folderOf(source) === join(checkout, folderOf(path)),
    )
    .flatMap(({ source }) => linksIn(source));
}

async function pathsIn(name: string, text: string): Promise<string[]> {
  if (!MAY_LEAD_OUT.test(text)) return [];
  const values = await valuesIn(name, text).catch(() => []);
  return values.flatMap((value) => PATH_VALUE.exec(value)?.[1] ?? []);
}

/** Each tool has many keys that take a path, so every text in the file is tried. */
async function valuesIn(name: string, text: string): Promise<string[]> {
  if (name.endsWith(".json")) return textsIn((await import("jsonc-parser")).parse(text));
  if (name.endsWith(".toml")) return textsIn((await import("smol-toml")).parse(text));
  if (name.endsWith(".yaml")) return textsIn((await import("yaml")).default.parse(text));
  return [...text.matchAll(/"([^"\n]*)"|[^\s()]+/g)].map(([word, quoted]) => quoted ?? word);
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function targetOf(link: string): string[] {
  try {
    return [resolve(dirname(link), readlinkSync(link))];
  } catch {
    return [];
  }
}

/** A sibling may be another user's. */
function readable(file: string): string {
  try {
    return readText(file) ?? "";
  } catch {
    return "";
  }
}
