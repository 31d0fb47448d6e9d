import { statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../core/files.ts";
import { folderOf, inFolder, isWithin, nameOf, upwardFrom } from "../core/paths.ts";
import type { ListedFiles } from "../git/reader.ts";
import { type Build, type BuildFacts, LOADABLE, NATIVE_SOURCE, OUTPUT_FOLDER, stemOf } from "./builds.ts";
import { possibleBuilds, type Recipe } from "./possible-builds.ts";

const COMPILED_SOURCE = /\.(?:go|java|kt)$/;
const BINARY = /\.(?:so(?:\.\d+)*|pyd|dylib|node|wasm|jar|a)$/;
const SCHEMA = /\.(?:proto|graphql|gql|thrift|y|l|ts|coffee|java|in|tmpl|templ|j2|ya?ml|json|sql)$/;
const SCRIPT = /\.(?:[cm]?[jt]sx?|py|rb|php|sh)$/;
const GENERATING_TARGETS = ["generate", "gen", "codegen", "proto", "protos"];

/** Output that no ecosystem has claimed: programs, libraries, usual build folders, and files that are named after a changed source. */
export async function otherBuilds(facts: BuildFacts, claimed: readonly Build[]): Promise<Build[]> {
  const taken = new Set(claimed.flatMap(({ outputs, records = [] }) => [...outputs, ...records]));
  const compiled = facts.sources.filter((path) => NATIVE_SOURCE.test(path) || COMPILED_SOURCE.test(path));
  const schemas = facts.sources.filter((path) => SCHEMA.test(path));
  const scripts = facts.sources.filter((path) => SCRIPT.test(path));
  const isProgram = (file: string): boolean =>
    BINARY.test(file) ||
    (!/\.\w+$/.test(file) && ((ifPresent(() => statSync(join(facts.root, file)))?.mode ?? 0) & 0o100) !== 0);
  const stems = new Set(schemas.map(stemOf));
  const isNamedAfter = (file: string): boolean =>
    LOADABLE.test(file) && !file.endsWith(".json") && stems.has(stemOf(file));
  const names = new Set(facts.sources.map(nameOf));
  const isInOutputFolder = (file: string): boolean =>
    ((scripts.length > 0 && SCRIPT.test(file)) || names.has(nameOf(file))) &&
    folderOf(file)
      .split("/")
      .some((name) => OUTPUT_FOLDER.test(name));

  const builds: Build[] = [];
  for (const [sources, isOutput, isGenerated] of [
    [schemas, isNamedAfter, true],
    [compiled, isProgram, false],
    [facts.sources, isInOutputFolder, false],
  ] as const) {
    if (sources.length === 0) continue;
    const folder = await projectOf(sources[0] ?? "", facts.trees.new);
    const outputs = facts.ignored.filter(
      (path) =>
        !taken.has(path) &&
        !nameOf(path).startsWith(".") &&
        isWithin(path, folder) &&
        facts.filesIn(path).some(isOutput),
    );
    if (outputs.length === 0) continue;
    for (const path of outputs) taken.add(path);
    // CMake's files name the checkout, and could build there.
    const namesCheckout = outputs.flatMap(facts.filesIn).some((file) => file.endsWith("/CMakeCache.txt"));
    const lineFor = (files: ListedFiles) => (namesCheckout ? undefined : lineIn(files, folder, isGenerated));
    const command = { old: await lineFor(facts.trees.old), new: await lineFor(facts.trees.new) };
    builds.push({ folder, command, outputs, sources: [...sources], namesCheckout, isIncremental: true });
  }
  if (facts.sources.length === 0 || facts.ignored.every((path) => taken.has(path))) return builds;
  const scripted = claimed.flatMap(({ scriptText: text, ...build }) => (text ? [{ ...build, text }] : []));
  return [...builds, ...possibleBuilds(facts, [...scripted, await makeOrGoRecipe(facts)], taken)];
}

async function makeOrGoRecipe({ sources, trees }: BuildFacts): Promise<Recipe> {
  const folder = await projectOf(sources[0] ?? "", trees.new);
  const command = { old: await lineIn(trees.old, folder, true), new: await lineIn(trees.new, folder, true) };
  const makefile = command.new?.startsWith("make") ? await trees.new.text(inFolder(folder, "Makefile")) : "";
  return { folder, command, sources: [...sources], text: makefile ?? "" };
}

/** The outermost folder with a Makefile, as that drives the others. */
async function projectOf(source: string, files: ListedFiles): Promise<string> {
  for (const folder of upwardFrom(folderOf(source)).reverse())
    if ((await files.id(inFolder(folder, "Makefile"))) || (await files.id(inFolder(folder, "go.mod")))) return folder;
  return "";
}

async function lineIn(files: ListedFiles, folder: string, isGenerated: boolean): Promise<string | undefined> {
  const makefile = (await files.text(inFolder(folder, "Makefile"))) ?? "";
  const targets = [...makefile.matchAll(/^([\w./-]+)\s*:(?!=)/gm)]
    .map(([, name = ""]) => name)
    .filter((name) => !name.startsWith("."));
  const named = [...(isGenerated ? GENERATING_TARGETS : []), "build", "all"].find((name) => targets.includes(name));
  if (named !== undefined) return `make ${named}`;
  // The first target is a build only where it makes a file that is not tracked, and is no task such as `deploy`.
  const [first] = targets;
  if (first !== undefined && new RegExp(`-o\\s*(?:\\$@|${first})`).test(makefile)) return "make";
  return isGenerated && (await files.id(inFolder(folder, "go.mod"))) ? "go generate ./..." : undefined;
}
