import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, readText } from "../core/files.ts";
import type { ListedFiles } from "./reader.ts";

/** A folder on disk, read as a tree is. A file's id is its path. */
export function filesOnDisk(root: string): ListedFiles {
  return {
    text: async (path) => readText(join(root, path)),
    id: async (path) => (existsSync(join(root, path)) ? path : undefined),
    async entries(folder) {
      const entries = ifPresent(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? [];
      return new Map(entries.map((entry) => [entry.name, entry.isDirectory()]));
    },
  };
}
