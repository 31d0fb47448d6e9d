import { join, posix } from "node:path";
import { readText } from "../../core/files.ts";
import { objectAt } from "../../core/json.ts";
import { folderOf, inFolder, isWithin, nameOf, upwardFrom } from "../../core/paths.ts";
import { escapeRegExp } from "../../core/words.ts";
import type { Build, BuildFacts } from "../builds.ts";
import { compilerPaths, outputsAmong, promisedBy } from "./build-outputs.ts";
import { buildLineOf, buildScriptsOf, pathsIn, textBehind } from "./build-scripts.ts";
import { generatorsOf } from "./generators.ts";
import { nearestPackage, type Package, workspaceAround } from "./workspaces.ts";

const SECTIONS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
/** Settings in a folder above that a package's build may extend. */
const SHARED_SETTINGS =
  /^(?:tsconfig.*\.json|\.babelrc.*|\.swcrc|(?:babel|rollup|tsup|tsdown|webpack|build)\..*[jt]s)$/;
const RECORD = /\.tsbuildinfo$/;

export async function findBuilds(facts: BuildFacts): Promise<Build[]> {
  const packages = await packagesConcerned(facts);
  const ownerOf = (path: string): Package | undefined =>
    upwardFrom(path).flatMap((folder) => packages.get(folder) ?? [])[0];
  const ignoredBy = new Map<Package | undefined, string[]>();
  for (const owner of packages.values()) ignoredBy.set(owner, []);
  for (const path of facts.ignored) ignoredBy.get(ownerOf(path))?.push(path);
  const byName = new Map([...packages.values()].map((each) => [each.name, each]));

  const ordered: Build[] = [];
  const visited = new Map<Package, Build | undefined>();
  const visit = async (owner: Package): Promise<Build | undefined> => {
    if (visited.has(owner)) return visited.get(owner);
    visited.set(owner, undefined);
    const siblings: Build[] = [];
    for (const name of SECTIONS.flatMap((section) => Object.keys(objectAt(owner.manifest, section)))) {
      const sibling = byName.get(name);
      const build = sibling && (await visit(sibling));
      if (build) siblings.push(build);
    }
    const ignored = ignoredBy.get(owner) ?? [];
    const generators = await generatorsOf(owner, ignored, facts);
    const rest = ignored.filter((path) => !generators.some(({ outputs }) => outputs.includes(path)));
    const build = await buildOf(owner, rest, facts);
    for (const sibling of siblings)
      if (sibling.sources.length > 0 && !importsByName(build, sibling, facts)) build.sources.push(...sibling.sources);
    build.needs = [...siblings, ...generators];
    ordered.push(...generators, build);
    visited.set(owner, build);
    return build;
  };
  for (const each of packages.values()) await visit(each);
  return ordered;
}

/** By folder: the command's workspace, and the packages that hold a change. */
async function packagesConcerned({ folder, sources, trees }: BuildFacts): Promise<Map<string, Package>> {
  const folders = new Set([folder, ...sources.map(folderOf)]);
  const nearest = await Promise.all([...folders].map((each) => nearestPackage(each, trees.new)));
  // One that only sets the type of its folder's modules is a part of the package above.
  const isProject = ({ name, scripts, folder: own }: Package): boolean =>
    own === "" || name !== "" || Object.keys(scripts).length > 0;
  const all = [...((await workspaceAround(folder, trees.new)) ?? []), ...nearest, await nearestPackage("", trees.new)];
  return new Map(all.flatMap((each) => (each && isProject(each) ? [[each.folder, each]] : [])));
}

async function buildOf(owner: Package, ignored: readonly string[], facts: BuildFacts): Promise<Build> {
  const { folder, name } = owner;
  const { trees } = facts;
  const [compiler, promised] = await Promise.all([compilerPaths(owner, trees.new), promisedBy(owner, trees.new)]);
  const text = await textBehind(buildScriptsOf(owner), owner, trees.new);
  const named = [...pathsIn(`${text} ${await trees.new.text(inFolder(folder, "tsconfig.json"))}`)];
  const outside = named.filter((path) => path.startsWith("../")).map((path) => posix.join(folder, path));
  const isSource = (path: string): boolean =>
    isWithin(path, folder) ||
    (SHARED_SETTINGS.test(nameOf(path)) && isWithin(folder, folderOf(path))) ||
    outside.some((each) => !isWithin(folder, each) && isWithin(path, each));
  const candidates = ignored.filter((path) => !RECORD.test(path));
  return {
    folder,
    name,
    command: { old: await buildLineOf(folder, trees.old), new: await buildLineOf(folder, trees.new) },
    outputs: await outputsAmong(candidates, folder, [...promised, ...compiler.outputs], facts),
    sources: facts.sources.filter(isSource),
    scriptText: text,
    records: [...new Set([...compiler.records, ...ignored.filter((path) => RECORD.test(path))])],
    promised: [...new Set([...promised, ...compiler.outputs])],
  };
}

/** Output that does not import a sibling by name may have it bundled in. */
function importsByName({ outputs }: Build, { name = "" }: Build, { root, filesIn }: BuildFacts): boolean {
  const imports = new RegExp(`(?:from|require\\(|import\\(?)\\s*["']${escapeRegExp(name)}["'/]`);
  return outputs
    .flatMap(filesIn)
    .some((file) => /\.[cm]?js$/.test(file) && imports.test(readText(join(root, file)) ?? ""));
}
