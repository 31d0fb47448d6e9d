import { lstatSync, readdirSync } from "node:fs";

/** The names of the folders in a folder. No link is followed, and what cannot be read has none. */
export function subfoldersOf(folder: string): string[] {
  try {
    const isFolder = lstatSync(folder, { throwIfNoEntry: false })?.isDirectory();
    const entries = isFolder ? readdirSync(folder, { withFileTypes: true }) : [];
    return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  } catch {
    return [];
  }
}
