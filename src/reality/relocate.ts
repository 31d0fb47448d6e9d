import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { isWithin } from "../core/paths.ts";
import { type Moves, relocate, relocateAnySpelling } from "../core/relocate.ts";
import { PACKAGES } from "../ecosystems/index.ts";
import type { Dependency, Relocator } from "../ecosystems/packages.ts";

/** A larger file is no list of settings that a person has written. */
export const LARGEST_SETTINGS_BYTES = 2 ** 18;

export function movesOf(dependency: Dependency, checkout: string, reality: string): Moves {
  return [
    [dependency.source, join(reality, dependency.path)],
    [checkout, reality],
    [dependency.origin, reality],
  ];
}

/** A carried file, such as `.env`, as a reality needs it. Undefined where a plain copy will do. */
export function relocateSettings(content: Buffer, moves: Moves): Buffer | undefined {
  if (content.includes(0)) return undefined;
  const encoding = isUtf8(content) ? "utf8" : "latin1";
  const text = content.toString(encoding);
  const moved = (content.length <= LARGEST_SETTINGS_BYTES ? relocateAnySpelling : relocate)(text, moves);
  return moved === text ? undefined : Buffer.from(moved, encoding);
}

/** Undefined for an installed file that holds no path, as nearly all do. */
export function relocatorFor(key: string, dependency: Dependency): Relocator | undefined {
  return PACKAGES.map((packages) => packages.relocatorFor?.(key, dependency)).find(Boolean);
}

/** An installed file as a reality needs it. Undefined where a plain copy will do. */
export function relocateInstalled(
  content: Buffer,
  relocator: Relocator,
  moves: Moves,
  reality: string,
): string | undefined {
  if (content.includes(0)) return undefined;
  const text = content.toString();
  const moved = relocator(text, moves, reality);
  return moved === text ? undefined : moved;
}

/** Links within the project follow it into the reality. Those that leave it keep their target. */
export function relocateLink(target: string, key: string, dependency: Dependency, moves: Moves): string {
  if (isAbsolute(target)) return relocate(target, moves);
  const staysInside = isWithin(join("/top", dirname(dependency.path + key), target), "/top");
  if (staysInside) return target;
  // An own install has been moved since it was made, and its links are right as they stand.
  const outside = resolve(dirname(dependency.source + key), target);
  return existsSync(outside) ? outside : target;
}
