import { dirname, join, relative } from "node:path";
import { isWithin, nameOf } from "../../core/paths.ts";
import type { Dependency } from "../packages.ts";

const LOCATION = /(?<="packageLocation": ?")(?:[^"\\]|\\.)*/g;
/** A package with peer dependencies is named through this folder, then a count of steps up from the folder's parent. */
const VIRTUAL = /^(.*)(\/(?:__virtual__|\$\$virtual)\/[^/]+)\/(\d+)\/(.*)$/;

export function isPackageMap({ path }: Dependency): boolean {
  return /^\.pnp\.(?:cjs|data\.json)$/.test(nameOf(path));
}

/** Yarn's map names each package by a relative path, even one in its global cache, which a reality is not as near to. */
export function movePackageMap(text: string, { path, origin }: Dependency, reality: string): string {
  const asWritten = (folder: string): string => {
    const json = JSON.stringify(folder).slice(1, -1);
    return path.endsWith(".json") ? json : json.replace(/['\\]/g, "\\$&");
  };
  const [from, to] = [asWritten(origin), asWritten(reality)];
  const project = asWritten(dirname(path));
  /** Undefined for a place in the project, which has moved with it. */
  const routeTo = (start: string, route: string): string | undefined => {
    const target = join(from, project, start, route, ".").replace(/\/$/, "");
    return isWithin(target, from) ? undefined : `${relative(join(to, project, start), target)}/`;
  };
  return text.replace(LOCATION, (location) => {
    const [, parent, name, steps, rest] = VIRTUAL.exec(location) ?? [];
    if (parent === undefined) return routeTo(".", location) ?? location;
    const route = routeTo(parent, "../".repeat(Number(steps)) + rest);
    const counted = route?.replace(/^(?:\.\.\/)*/, (up) => `${up.length / "../".length}/`);
    return counted === undefined ? location : `${parent}${name}/${counted}`;
  });
}
