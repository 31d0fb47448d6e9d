import type { EcosystemNames } from "./ecosystem-names.ts";
import { goNames } from "./go/names.ts";
import { nodeNames } from "./node/names.ts";
import { pythonNames } from "./python/names.ts";
import { rustNames } from "./rust/names.ts";

/** What belongs to no ecosystem, or to a language that has no folder here. */
const otherNames: EcosystemNames = {
  tools: /^(?:make|cc|gcc|clang|java|ruby|php|perl)$/,
  pins: [".ruby-version"],
  caches: [".DS_Store"],
  buildFolders: ["dist", "build"],
  localEntries: [".DS_Store"],
};

export const NAMES: readonly EcosystemNames[] = [nodeNames, rustNames, goNames, pythonNames, otherNames];

/** These can pin any tool. */
export const SHARED_PINS = [".tool-versions", "mise.toml", ".mise.toml"];

/** Undefined for a program that is not a known tool. */
export function namesForTool(tool: string): EcosystemNames | undefined {
  return NAMES.find(({ tools }) => tools.test(tool));
}

type NameList = "pins" | "caches" | "cacheFiles" | "rebuilt" | "buildFolders" | "localFolders" | "localEntries";

/** One list, from every ecosystem. */
export function allNames(list: NameList): string[] {
  return NAMES.flatMap((names) => names[list] ?? []);
}

/** The source of a regular expression that matches any of some names, in which `*` is a wildcard. */
export function anyName(names: readonly string[]): string {
  return `(?:${names.join("|").replaceAll(".", "\\.").replaceAll("*", "[^/]*")})`;
}

export function installsAmong(untracked: readonly string[]): string[] {
  return NAMES.flatMap((names) => names.installsAmong?.(untracked) ?? []);
}
