import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { listFolder, readText } from "../../core/files.ts";
import { isObject, type JsonObject, objectAt, parseObject } from "../../core/json.ts";

/**
 * Whether a project's `node_modules` holds what a lockfile asks for, by npm's own record of what it installed.
 * Undefined where either file is too old to tell. With `exactly` it may hold nothing more, and each package is read
 * too, since `npm install --package-lock-only` rewrites the record and installs nothing.
 */
export function npmInstalled(lockText: string | undefined, project: string, exactly: boolean): boolean | undefined {
  const wanted = packagesOf(lockText);
  const installed = packagesOf(readText(join(project, "node_modules/.package-lock.json")));
  if (!wanted || !installed) return undefined;
  if (exactly) {
    for (const [path, recorded] of installed) {
      const manifest = parseObject(readText(join(project, path, "package.json")));
      if (manifest === undefined) installed.delete(path);
      else if (!recorded.link && manifest.version !== recorded.version) return false;
    }
  }
  const satisfied = [...wanted].every(([path, want]) => {
    const have = installed.get(path);
    // Packages for other platforms are listed but not installed.
    if (have === undefined) return Boolean(want.optional || want.devOptional || want.peer || want.extraneous);
    const sameContent = !want.integrity || !have.integrity || want.integrity === have.integrity;
    const fromRegistry = !/^(?:git|file:)/.test(String(want.resolved)) && !want.link;
    return (
      want.version === have.version && (fromRegistry ? sameContent : want.resolved === have.resolved && sameContent)
    );
  });
  return satisfied && (!exactly || [...installed.keys()].every((path) => wanted.has(path)));
}

/** pnpm keeps a copy of the lockfile that it installed. */
export function pnpmInstalled(lockText: string | undefined, project: string): true | undefined {
  return readText(join(project, "node_modules/.pnpm/lock.yaml")) === lockText || undefined;
}

/** Yarn 1 keeps the address and digest of each package that it installed. */
export function yarnInstalled(lockText: string | undefined, project: string): boolean | undefined {
  const record = parseObject(readText(join(project, "node_modules/.yarn-integrity")));
  if (record === undefined) return undefined;
  const installed = new Set(Object.values(objectAt(record, "lockfileEntries")).filter(Boolean));
  const wanted = new Set([...(lockText ?? "").matchAll(/^ {2}resolved "?([^"\r\n]+)/gm)].map(([, address]) => address));
  return isDeepStrictEqual(installed, wanted);
}

/** The packages in a `node_modules`, by whichever manager's records it has. */
export function listInstalled(source: string): string[] {
  const npmPackages = objectAt(parseObject(readText(join(source, ".package-lock.json"))), "packages");
  const yarnPackages = objectAt(parseObject(readText(join(source, ".yarn-integrity"))), "lockfileEntries");
  return [
    ...Object.keys(npmPackages).map((path) => `${path}@${objectAt(npmPackages, path).version}`),
    ...Object.entries(yarnPackages).map(([name, url]) => `${name} ${String(url).replace(/^.*\//, "")}`),
    ...listFolder(join(source, ".pnpm")),
  ];
}

function packagesOf(text: string | undefined): Map<string, JsonObject> | undefined {
  const lock = parseObject(text);
  if (!isObject(lock?.packages)) return undefined;
  const packages = objectAt(lock, "packages");
  const paths = Object.keys(packages).filter((path) => path.includes("node_modules/"));
  return new Map(paths.map((path) => [path, objectAt(packages, path)]));
}
