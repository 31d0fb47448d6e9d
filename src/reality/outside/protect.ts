import { join } from "node:path";
import { isWithin } from "../../core/paths.ts";
import type { Moves } from "../../core/relocate.ts";
import type { Dependency } from "../../ecosystems/packages.ts";
import type { RealityOptions } from "../options.ts";
import type { Slot } from "../slot.ts";
import { copyEnvironment, scanEnvironment } from "./copy.ts";
import { isEnvironment } from "./environments.ts";

/** How one reality keeps its runs from the user's outside environments. */
export interface Protection {
  /** Environments that are overlaid where they stand. */
  overlaid: string[];
  /** Environments and their copies, inner ones first. */
  copies: Moves;
  /** Those that are used where they stand until a run tries to change them. */
  deferred: string[];
}

/** `copied` are the dependencies that the reality holds copies of. An environment among them needs no second. */
export async function protectEnvironments(
  { environments, scans, sandbox, objectStore }: RealityOptions,
  slot: Slot,
  mounted: boolean,
  copied: readonly Dependency[],
): Promise<Protection> {
  const checkout = objectStore.repository.root;
  const copies = new Map(
    copied.filter(({ source }) => isEnvironment(source)).map(({ source, path }) => [source, join(slot.seenRoot, path)]),
  );
  const protectedNow = [...environments.values()].filter(({ copyTime }) => mounted || copyTime === "always");
  const wanted = protectedNow.map(({ source }) => source);
  for (const environment of mounted ? [] : protectedNow.filter(({ source }) => !copies.has(source))) {
    const { source } = environment;
    const key = `environment ${source}`;
    const files = scans.get(key) ?? scanEnvironment(environment, [checkout, ...(sandbox?.hidden ?? [])]);
    scans.set(key, files);
    copies.set(source, await copyEnvironment(environment, files, slot, [[checkout, slot.root]]));
  }
  const isInner = (source: string): boolean => wanted.some((other) => other !== source && isWithin(source, other));
  return {
    deferred: [...environments.keys()].filter((source) => !wanted.includes(source)),
    overlaid: mounted ? wanted.filter((source) => !isInner(source)) : [],
    copies: [...copies].sort(([a], [b]) => b.length - a.length),
  };
}
