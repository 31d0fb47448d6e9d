import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { existing } from "../core/mentions.ts";
import { isWithin, nameOf } from "../core/paths.ts";
import { isOutputFolder } from "../reality/ignored/rules.ts";

const PATH_WORD = /(?:(?<![\w./$})-])|(?<=-[BC]))(?:\.\.)?\/[\w./+-]+/g;
const BUILD_MARKS = ["CMakeCache.txt", "build.ninja", "config.status"];

export interface OutsideBuilds {
  /** By real path. */
  present: string[];
  /** The command would make one beside the checkout. */
  makesOne: boolean;
}

/** The build folders outside the checkout that some scripts name, as `cmake --build ../build` does. */
export function findOutsideBuilds(root: string, folder: string, scripts: readonly string[]): OutsideBuilds {
  const found: OutsideBuilds = { present: [], makesOne: false };
  for (const word of new Set(scripts.flatMap((script) => script.match(PATH_WORD) ?? []))) {
    const path = resolve(root, folder, word);
    const real = existing(path);
    if (isWithin(real ?? path, root) || isWithin(root, real ?? path)) continue;
    const isBeside = word.startsWith("../") && isOutputFolder(nameOf(path));
    if (real === undefined) found.makesOne ||= isBeside;
    else if (statSync(real).isDirectory() && (isBeside || BUILD_MARKS.some((mark) => existsSync(join(real, mark)))))
      found.present.push(real);
  }
  return { ...found, present: [...new Set(found.present)] };
}
