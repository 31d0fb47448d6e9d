import { shortDigest } from "../../core/digest.ts";
import { listFolder } from "../../core/files.ts";
import { PACKAGES } from "../../ecosystems/index.ts";
import { allNames } from "../../ecosystems/names.ts";
import type { Dependency } from "../../ecosystems/packages.ts";

const CACHES = new Set(allNames("caches"));

/** A digest of the names and versions in an installed folder. It holds no path, so clones agree. */
export function describeInstalled({ source }: Dependency): string {
  const names = [...listFolder(source), ...PACKAGES.flatMap(({ listInstalled }) => listInstalled(source))];
  return shortDigest(
    names
      .filter((name) => !name.startsWith(".") && !CACHES.has(name))
      .sort()
      .join("\n"),
  );
}
