import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { shortDigest } from "../../core/digest.ts";
import { listFolder, readText } from "../../core/files.ts";
import { objectAt, parseObject } from "../../core/json.ts";
import { isWithin } from "../../core/paths.ts";
import type { Dependency } from "../untracked-files.ts";
import { sitePackagesOf } from "./managers.ts";

/** A digest of the names and versions in an installed folder. It holds no path, so clones agree. */
export function describeInstalled({ source }: Dependency): string {
  const npmPackages = objectAt(parseObject(readText(join(source, ".package-lock.json"))), "packages");
  const yarnPackages = objectAt(parseObject(readText(join(source, ".yarn-integrity"))), "lockfileEntries");
  const names = [
    ...Object.keys(npmPackages).map((path) => `${path}@${objectAt(npmPackages, path).version}`),
    ...Object.entries(yarnPackages).map(([name, url]) => `${name} ${String(url).replace(/^.*\//, "")}`),
    ...[source, join(source, ".pnpm"), ...sitePackagesOf(source)].flatMap(listFolder),
    readText(join(source, "modules.txt")) ?? "",
  ];
  return shortDigest(
    names
      .filter((name) => !/^\.|^__pycache__$/.test(name))
      .sort()
      .join("\n"),
  );
}

/** The project's own Python packages that were installed as copies, which no reality can make follow the source. */
export function installedCopies({ source, origin }: Dependency): string[] {
  return sitePackagesOf(source).flatMap((folder) =>
    listFolder(folder).flatMap((name) => {
      const record = name.endsWith(".dist-info")
        ? parseObject(readText(join(folder, name, "direct_url.json")))
        : undefined;
      const url = String(record?.url);
      const isCopy =
        url.startsWith("file:///") && record?.dir_info !== undefined && !objectAt(record, "dir_info").editable;
      return isCopy && isWithin(fileURLToPath(url), origin) ? [name.replace(/-.*/, "")] : [];
    }),
  );
}
