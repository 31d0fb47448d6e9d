import type { CopyTime, OutsideEnvironmentRules, RealityPaths } from "../../ecosystems/ecosystem.ts";
import { ECOSYSTEMS } from "../../ecosystems/index.ts";

/** A folder of installed packages, outside the checkout, that a run could install into. */
export interface OutsideEnvironment {
  /** Its real path. */
  source: string;
  copyTime: CopyTime;
  rules: OutsideEnvironmentRules;
}

const ALL_RULES = ECOSYSTEMS.flatMap(({ outsideEnvironments }) => outsideEnvironments ?? []);

/** Those that the user's variables or some command lines lead to. */
export function findOutsideEnvironments(root: string, cache: string, lines: readonly string[]): OutsideEnvironment[] {
  return ALL_RULES.flatMap((rules) =>
    [...rules.find(root, cache, lines)].map(([source, copyTime]) => ({ source, copyTime, rules })),
  );
}

/** Those that a reality's runs were kept from changing since the last call. */
export function takeRefusedEnvironments(reality: RealityPaths, root: string, cache: string): OutsideEnvironment[] {
  return ALL_RULES.flatMap((rules) =>
    rules.takeRefused(reality, root, cache).map((source) => ({ source, copyTime: "always" as const, rules })),
  );
}

export function isEnvironment(path: string): boolean {
  return ALL_RULES.some((rules) => rules.isEnvironment(path));
}
