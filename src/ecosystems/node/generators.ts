import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { folderOf, inFolder, isWithin, nameOf, upwardFrom } from "../../core/paths.ts";
import type { ListedFiles } from "../../git/reader.ts";
import { type Build, type BuildFacts, OUTPUT_FOLDER, onBothSides } from "../builds.ts";
import { GENERATES, lineRunning, pathsIn, textBehind } from "./build-scripts.ts";
import { nearestPackage, type Package } from "./workspaces.ts";

/** A generator finds these by itself. */
const SCHEMA = /\.(?:prisma|proto|graphql|gql)$|(?:^|\/)(?:schema|openapi|swagger)\.\w+$/;
const OTHER_WORK = /^(?:husky|patch-package|lefthook|simple-git-hooks)\b[^&;\n]*$/;
const USUAL_PLACES = ["gen", "generated", "src/gen", "src/generated", "src/__generated__"];
const CODE = /\.[cm]?[jt]sx?$/;
const WRITES_DEPENDENCIES = /\bnode_modules\b(?!\/\.bin)|\bprisma generate\b/;
const GENERATED = /(?:^|[/._])(?:gen|generated|__generated__)(?:$|[/.])|_pb\./;

/** What a package generates from a schema or the like, by `postinstall` or a script such as `generate`. */
export async function generatorsOf(owner: Package, ignored: readonly string[], facts: BuildFacts): Promise<Build[]> {
  const { folder, scripts } = owner;
  const names = [...Object.keys(scripts).filter((name) => GENERATES.test(name) && !/watch/.test(name)), "postinstall"];
  const builds: Build[] = [];
  for (const name of names.filter((each) => typeof scripts[each] === "string")) {
    const text = await textBehind([name], owner, facts.trees.new);
    const paths = pathsIn(text);
    const inputs = inputsOf(text, folder, facts.sources).filter(
      (path) => !builds.some((b) => b.sources.includes(path)),
    );
    const looksGenerated = (path: string): boolean => GENERATED.test(path.slice(folder.length));
    const isNamed = (path: string): boolean =>
      [...paths].some((each) => each && isWithin(inFolder(folder, each), path));
    const isOutput = (path: string): boolean =>
      looksGenerated(path)
        ? name !== "postinstall" || isNamed(path)
        : isNamed(path) && !OUTPUT_FOLDER.test(nameOf(path)) && facts.filesIn(path).some((file) => CODE.test(file));
    const outputs = ignored.filter((path) => isOutput(path) && !builds.some((b) => b.outputs.includes(path)));
    const isAlwaysNeeded =
      inputs.length > 0 && (WRITES_DEPENDENCIES.test(text) || (name === "postinstall" && outputs.length === 0));
    if (name === "postinstall" && !isAlwaysNeeded && outputs.length === 0) continue;

    // A generator's settings may name its input, out of sight, and it may read code.
    const mayBeInput = (path: string): boolean =>
      isWithin(path, folder) &&
      (!CODE.test(path) ||
        !outputs.every(looksGenerated) ||
        paths.has(posix.relative(`/${folder}`, `/${folderOf(path)}`)));
    const sources = inputs.length > 0 || outputs.length === 0 ? inputs : facts.sources.filter(mayBeInput);
    const lineIn = async (files: ListedFiles): Promise<string | undefined> =>
      (await nearestPackage(folder, files))?.scripts[name] ? lineRunning([name], folder, files) : undefined;
    const command = { old: await lineIn(facts.trees.old), new: await lineIn(facts.trees.new) };
    const promised = USUAL_PLACES.map((each) => inFolder(folder, each));
    builds.push({ folder, command, outputs, promised, sources, isAlwaysNeeded });
  }
  return [...builds, ...prismaClient(owner, builds, facts)];
}

/** The changed files that a script names, or whose folder it names, and the package's schemas. */
function inputsOf(text: string, folder: string, changed: readonly string[]): string[] {
  const paths = pathsIn(text);
  const isNamed = (path: string): boolean => paths.has(posix.relative(`/${folder}`, `/${path}`));
  const isDataFor = (path: string): boolean =>
    paths.has(nameOf(path)) ||
    upwardFrom(path).some((each) => each !== folder && isNamed(each)) ||
    (SCHEMA.test(path) && isWithin(path, folder) && !OTHER_WORK.test(text));
  return changed.filter(
    (path) => nameOf(path) !== "package.json" && (isNamed(path) || (!CODE.test(path) && isDataFor(path))),
  );
}

/** Prisma's own package generates the client as it is installed, so a project needs no script for it. */
function prismaClient({ folder }: Package, found: readonly Build[], { root, sources }: BuildFacts): Build[] {
  const schemas = sources.filter(
    (path) =>
      path.endsWith(".prisma") &&
      isWithin(path, inFolder(folder, "prisma")) &&
      !found.some((b) => b.sources.includes(path)),
  );
  const isInstalled = (): boolean =>
    upwardFrom(folder).some((each) => existsSync(join(root, each, "node_modules/.bin/prisma")));
  if (schemas.length === 0 || !isInstalled()) return [];
  return [
    { folder, command: onBothSides("npx --no prisma generate"), outputs: [], sources: schemas, isAlwaysNeeded: true },
  ];
}
