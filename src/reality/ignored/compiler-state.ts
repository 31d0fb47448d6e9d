import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFolder, readText, remove } from "../../core/files.ts";
import { objectAt, parseObject } from "../../core/json.ts";
import { folderOf, isWithin, nameOf } from "../../core/paths.ts";
import type { Dependency } from "../../ecosystems/packages.ts";
import { upperOf } from "../mounts.ts";
import { makeFolder } from "../scan.ts";
import type { Slot } from "../slot.ts";
import type { IgnoredFiles } from "./ignored-files.ts";
import { survey } from "./survey.ts";

const BUILD_INFO = /\.tsbuildinfo$/;
const CACHE_FOLDERS = [".cache", ".tmp"];
const SEARCHED = { entries: 300, bytes: Number.POSITIVE_INFINITY };

/** A record of what TypeScript has built, and the folder that it built into. Both are from the root. */
export interface CompilerState {
  path: string;
  output: string | undefined;
}

export function findCompilerState(
  checkout: string,
  ignored: IgnoredFiles,
  dependencies: readonly Dependency[],
): CompilerState[] {
  const cached = dependencies
    .filter(({ path }) => nameOf(path) === "node_modules")
    .flatMap(({ path }) => CACHE_FOLDERS.map((name) => survey(checkout, `${path}/${name}`, SEARCHED, () => false)))
    .flatMap(({ files }) => [...files.keys()].filter((key) => BUILD_INFO.test(key)).map((key) => key.slice(1)));
  return [...ignored.filesNamed(BUILD_INFO), ...cached].map((path) => {
    const record = parseObject(readText(join(checkout, path)));
    const { outDir } = { ...objectAt(record, "options"), ...objectAt(objectAt(record, "program"), "options") };
    return { path, output: typeof outDir === "string" ? join(folderOf(path), outDir) : undefined };
  });
}

/** TypeScript trusts its record without looking for the output, so it would build only in the arm that differs. */
export function dropStateWithoutOutput(
  checkout: string,
  slot: Slot,
  states: readonly CompilerState[],
  overlaid: readonly string[],
): void {
  const overlayOf = (path: string): string | undefined => overlaid.find((top) => isWithin(path, top));
  for (const { path, output } of states) {
    if (output && listFolder(join(overlayOf(output) ? checkout : slot.root, output)).length > 0) continue;
    const top = overlayOf(path);
    if (top !== undefined) {
      // An empty file covers it, and counts as no record.
      const cover = upperOf(slot, top) + path.slice(top.length);
      mkdirSync(dirname(cover), { recursive: true });
      writeFileSync(cover, "");
    } else if (makeFolder(slot.root, folderOf(path), "give-up")) remove(join(slot.root, path));
  }
}
