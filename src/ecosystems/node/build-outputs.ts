import { posix } from "node:path";
import { isObject, objectAt } from "../../core/json.ts";
import { folderOf, inFolder, isWithin, upwardFrom } from "../../core/paths.ts";
import type { ListedFiles } from "../../git/reader.ts";
import { type BuildFacts, OUTPUT_FOLDER, stemOf } from "../builds.ts";
import { repositoryPath } from "../tree-paths.ts";
import type { Package } from "./workspaces.ts";

const ENTRY_KEYS = ["main", "module", "types", "bin", "exports", "imports"];
const COMPILED = /\.(?:[cm]?js|d\.[cm]?ts)(?:\.map)?$/;

/** The outermost untracked paths that a package's entry points lead into, as `dist` for `./dist/index.js`. */
export async function promisedBy({ folder, manifest }: Package, files: ListedFiles): Promise<string[]> {
  const targetsIn = (value: unknown): string[] =>
    typeof value === "string" ? [value] : isObject(value) ? Object.values(value).flatMap(targetsIn) : [];
  const promised = new Set<string>();
  for (const target of new Set(ENTRY_KEYS.flatMap((key) => targetsIn(manifest[key])))) {
    const path = repositoryPath(folder, target.replace(/\/[^/]*\*.*/, "")) ?? "";
    for (const each of upwardFrom(path).reverse()) {
      if (each === "" || (await files.id(each)) || (await files.id(`${each}.js`))) continue;
      promised.add(each);
      break;
    }
  }
  return [...promised];
}

/** The folders that a package's TypeScript settings write to, and the files in which they keep their records. */
export async function compilerPaths(
  { folder }: Package,
  files: ListedFiles,
): Promise<{ outputs: string[]; records: string[] }> {
  const found = { outputs: [] as string[], records: [] as string[] };
  for (const name of (await files.entries(folder)).keys()) {
    if (!/^tsconfig.*\.json$/.test(name)) continue;
    const { parse } = await import("jsonc-parser");
    const settings: unknown = parse((await files.text(inFolder(folder, name))) ?? "");
    const { outDir, tsBuildInfoFile } = objectAt(isObject(settings) ? settings : {}, "compilerOptions");
    const pathOf = (value: unknown): string[] =>
      [typeof value === "string" && repositoryPath(folder, value.replace(/^\$\{configDir\}\//, ""))].flatMap(
        (path) => path || [],
      );
    found.outputs.push(...pathOf(outDir));
    found.records.push(...pathOf(tsBuildInfoFile));
  }
  return found;
}

/** Those of a package's ignored paths that a build seems to have made. `declared` are the places that it is known to write to. */
export async function outputsAmong(
  ignored: readonly string[],
  folder: string,
  declared: readonly string[],
  facts: BuildFacts,
): Promise<string[]> {
  const stems = new Set([...facts.sources, ...facts.tests].filter((path) => isWithin(path, folder)).map(stemOf));
  const outputs: string[] = [];
  for (const path of ignored) {
    const names = posix.relative(`/${folder}`, `/${path}`).split("/");
    const hasSourceBeside = async (): Promise<boolean> =>
      COMPILED.test(path) &&
      [...(await facts.trees.new.entries(folderOf(path))).keys()].some((name) => stemOf(name) === stemOf(path));
    const isInUntracked = async (at: number): Promise<boolean> =>
      COMPILED.test(path) || !(await facts.trees.new.id(inFolder(folder, names.slice(0, at + 1).join("/"))));
    const at = names.findIndex((name) => OUTPUT_FOLDER.test(name));
    if (
      (at >= 0 && (await isInUntracked(at))) ||
      path.endsWith(".node") ||
      declared.some((each) => each !== folder && (isWithin(each, path) || isWithin(path, each))) ||
      (await hasSourceBeside()) ||
      (stems.size > 0 && facts.filesIn(path).some((file) => COMPILED.test(file) && stems.has(stemOf(file))))
    )
      outputs.push(path);
  }
  return outputs;
}
