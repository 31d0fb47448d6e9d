import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../../core/json.ts";
import type { ResolvedCommand } from "../../runners/resolve-command.ts";

/**
 * For a file that holds both source and tests: `source`, with its test parts replaced by those of `tests`. Where those
 * parts are alike it returns `source` itself, so that equal cells keep equal trees.
 */
export type Graft = (source: string, tests: string, resolved: ResolvedCommand) => string;

/** Gives `target` the chosen keys of `donor`, and says whether that changed it. */
export function adoptKeys(target: JsonObject, donor: JsonObject, chosen: (key: string) => boolean): boolean {
  const differing = [...new Set([...Object.keys(target), ...Object.keys(donor)])].filter(
    (key) => chosen(key) && !isDeepStrictEqual(target[key], donor[key]),
  );
  for (const key of differing) {
    if (key in donor) target[key] = donor[key];
    else delete target[key];
  }
  return differing.length > 0;
}

/** A graft for formats whose test parts are blocks of lines that may stand anywhere. */
export function graftBlocks(source: string, tests: string, block: RegExp): string {
  const blocksOf = (text: string): string[] => (text.match(block) ?? []).map((found) => `${found.trimEnd()}\n`);
  const donated = blocksOf(tests);
  if (isDeepStrictEqual(blocksOf(source), donated)) return source;
  const grafted = source.replace(block, () => donated.shift() ?? "");
  return [grafted, ...donated].join("\n");
}
