import { join } from "node:path";
import { isWithin } from "../../core/paths.ts";
import type { RealityOptions } from "../options.ts";
import type { Moves } from "../relocate.ts";
import type { Slot } from "../slot.ts";
import { type Dependency, isPythonEnvironment } from "../untracked-files.ts";
import { copyEnvironment, scanEnvironment } from "./copy.ts";

/** How one reality keeps its runs from the user's Python environments. */
export interface Protection {
  /** Environments that are overlaid where they stand. */
  overlaid: string[];
  /** Environments and their copies, inner ones first. */
  copies: Moves;
  /** Those that are used where they stand until a run tries to change them. */
  deferred: string[];
}

/** `copied` are the dependencies that the reality holds copies of, such as Poetry's virtualenv. They need no second. */
export async function protectEnvironments(
  { environments, scans, sandbox, objectStore }: RealityOptions,
  slot: Slot,
  mounted: boolean,
  copied: readonly Dependency[],
): Promise<Protection> {
  const checkout = objectStore.repository.root;
  const copies = new Map(
    copied
      .filter(({ source }) => isPythonEnvironment(source))
      .map(({ source, path }) => [source, join(slot.root, path)]),
  );
  const wanted = [...environments].flatMap(([source, when]) => (mounted || when === "always" ? [source] : []));
  for (const source of mounted ? [] : wanted.filter((each) => !copies.has(each))) {
    const key = `environment ${source}`;
    const files = scans.get(key) ?? scanEnvironment(source, [checkout, ...(sandbox?.hidden ?? [])]);
    scans.set(key, files);
    copies.set(source, await copyEnvironment(source, files, slot, [[checkout, slot.root]]));
  }
  const isInner = (source: string): boolean => wanted.some((other) => other !== source && isWithin(source, other));
  return {
    deferred: [...environments.keys()].filter((source) => !wanted.includes(source)),
    overlaid: mounted ? wanted.filter((source) => !isInner(source)) : [],
    copies: [...copies].sort(([a], [b]) => b.length - a.length),
  };
}
