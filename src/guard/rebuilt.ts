import { allNames, anyName } from "../ecosystems/names.ts";

const REBUILT = new RegExp(
  `(?:^|/)(?:${anyName([...allNames("rebuilt"), ...allNames("caches")])}(?:/|$)|${anyName(allNames("cacheFiles"))}$)`,
);
const BUILD_FOLDER = new RegExp(`(?:^|/)${anyName([...allNames("buildFolders"), "coverage"])}/?$`);

/** Whether a path is, or lies in, something that a tool makes again, whether or not Git ignores it. */
export function isRebuilt(path: string): boolean {
  return REBUILT.test(path);
}

/** Whether a path's name is one that builds commonly write to. It decides only where the folder cannot be told. */
export function looksBuilt(path: string): boolean {
  return isRebuilt(path) || BUILD_FOLDER.test(path);
}
