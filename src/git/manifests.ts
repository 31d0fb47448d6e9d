import { recordsEndingIn } from "./variable-files.ts";

/** The files in which a project can name a dependency by its path. */
const NAMES =
  /(?:package\.json|[jt]sconfig[^/\0]*\.json|pnpm-workspace\.yaml|Cargo\.toml|go\.(?:mod|work)|pyproject\.toml|requirements[^/\0]*\.txt)\0/g;

export function isManifest(path: string): boolean {
  return manifestsIn(`${path}\0`).length > 0;
}

/** Such files in a listing of `git ls-files -z`, with or without `--stage`. */
export function manifestsIn(listing: string): string[] {
  return recordsEndingIn(listing, NAMES);
}
