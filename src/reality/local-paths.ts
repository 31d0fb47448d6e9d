import { DRAFT_PREFIX } from "../core/files.ts";
import { isWithin, nameOf } from "../core/paths.ts";
import { allNames, anyName, installsAmong } from "../ecosystems/names.ts";
import type { LocalPaths } from "../git/snapshot.ts";

const ENV_FILE = /^\.env(?:$|[._-])(?!.*(?:example|sample|template|dist)$)/;
const LOCAL = new RegExp(
  `(?:^|/)(?:${anyName(allNames("localFolders"))}(?:/|$)|${anyName(allNames("localEntries"))}$)`,
);

/** Installed packages and local secrets are no part of a patch, even where nothing ignores them. */
export const localPaths: LocalPaths = (untracked) => {
  const installs = installsAmong(untracked);
  return (path) =>
    LOCAL.test(path) ||
    ENV_FILE.test(nameOf(path)) ||
    path.includes(DRAFT_PREFIX) ||
    installs.some((folder) => isWithin(path, folder));
};
