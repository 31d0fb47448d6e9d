import { isObject, type JsonObject, objectAt, parseObject } from "../../core/json.ts";

/**
 * Whether `node_modules` holds what a lockfile asks for, by npm's own record of what it installed. With `exactly`,
 * it may hold nothing more. Undefined where either file is too old to tell.
 */
export function npmInstalled(
  lockText: string | undefined,
  receiptText: string | undefined,
  exactly: boolean,
): boolean | undefined {
  const wanted = packagesOf(lockText);
  const installed = packagesOf(receiptText);
  if (!wanted || !installed) return undefined;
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

function packagesOf(text: string | undefined): Map<string, JsonObject> | undefined {
  const lock = parseObject(text);
  if (!isObject(lock?.packages)) return undefined;
  const packages = objectAt(lock, "packages");
  const paths = Object.keys(packages).filter((path) => path.includes("node_modules/"));
  return new Map(paths.map((path) => [path, objectAt(packages, path)]));
}
