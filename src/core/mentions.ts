import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { unescape as percentDecode } from "node:querystring";

const PATH_START = /(?<![\p{L}\p{N}_.~-]|:\/)(~|\$HOME|\$\{HOME\})?\/(?!\/)/gu;
const NAME_END = /[/:;,'"\s)?`]|$/g;
const LONGEST_PATH = 1024;

export interface Mention {
  spelled: string;
  real: string;
}

/**
 * The existing paths that a text names, each after the folders above it. A name may hold a space or a colon, so only the
 * disk can tell where a path ends.
 */
export function mentionsIn(text: string): Mention[] {
  const mentions: Mention[] = [];
  for (const { index, 1: home = "" } of text.matchAll(PATH_START)) {
    const line = text.slice(index + home.length, index + LONGEST_PATH).replace(/[\n\r].*/s, "");
    for (const { index: end, 0: next } of line.matchAll(NAME_END)) {
      if (end <= 1) continue;
      const path = (home && homedir()) + line.slice(0, end);
      const real = existing(path) ?? (path.includes("%") ? existing(percentDecode(path)) : undefined);
      if (real !== undefined) mentions.push({ spelled: home + line.slice(0, end), real });
      else if (next === "/") break;
    }
  }
  return mentions;
}

/** The real path, or undefined for any text that leads nowhere. */
export function existing(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}
