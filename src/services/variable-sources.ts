import { folderOf, inFolder, nameOf, upwardFrom } from "../core/paths.ts";
import type { Variables } from "../process/secrets.ts";

/** The variables of each `.env` file, by its path from the root. */
export type EnvFiles = ReadonlyMap<string, Variables>;

/** Of the files in one folder, loaders let these win for tests, the last most. */
const LOADED_BY_TESTS = [".envrc", ".env", ".env.local", ".env.ci", ".env.testing", ".env.test", ".env.test.local"];

export function isExample(path: string): boolean {
  return /(?:example|sample|template|dist)$/.test(path);
}

/** The files that tests usually load. An example stands for a `.env` that no one has made yet. */
export function usedByTests(files: EnvFiles): EnvFiles {
  const isUsed = (path: string): boolean =>
    isExample(path) ? !files.has(inFolder(folderOf(path), ".env")) : LOADED_BY_TESTS.includes(nameOf(path));
  return new Map([...files].filter(([path]) => isUsed(path)));
}

/** What the files of a folder and of those above it say together. The nearest win. */
export function variablesAt(files: EnvFiles, folder: string): Variables {
  const rank = (path: string): number => LOADED_BY_TESTS.indexOf(nameOf(path));
  const paths = [...files.keys()]
    .filter((path) => upwardFrom(folder).includes(folderOf(path)))
    .sort((a, b) => folderOf(a).length - folderOf(b).length || rank(a) - rank(b));
  return Object.assign({}, ...paths.map((path) => files.get(path)));
}
