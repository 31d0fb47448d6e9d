import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { folderOf, inFolder, isWithin, nameOf, upwardFrom } from "../../core/paths.ts";
import type { ListedFiles } from "../../git/reader.ts";
import { which } from "../../process/which.ts";
import { quote } from "../../shell/quote.ts";
import { type Build, type BuildFacts, NATIVE_SOURCE, stemOf } from "../builds.ts";
import { environmentsOf } from "./usual-command.ts";

const EXTENSION = /\.(?:so|pyd)$/;
const BUILD_SETTINGS = /^(?:setup\.py|Cargo\.toml)$/;
const IN_PLACE = "build_ext --inplace --force";

/** Extension modules that are compiled beside their source. */
export async function findBuilds(facts: BuildFacts): Promise<Build[]> {
  const { trees } = facts;
  const changed = facts.sources.filter((path) => NATIVE_SOURCE.test(path) || BUILD_SETTINGS.test(nameOf(path)));
  const projects = new Set<string>();
  for (const start of [facts.folder, ...changed.map(folderOf)]) {
    for (const folder of upwardFrom(start)) {
      if (
        !(await trees.new.id(inFolder(folder, "setup.py"))) &&
        !(await trees.new.id(inFolder(folder, "pyproject.toml")))
      )
        continue;
      projects.add(folder);
      break;
    }
  }
  const builds: Build[] = [];
  for (const folder of projects) {
    const command = { old: await lineIn(trees.old, folder, facts), new: await lineIn(trees.new, folder, facts) };
    if (command.new === undefined) continue;
    const ignored = facts.ignored.filter((path) => isWithin(path, folder));
    const outputs = ignored.filter((path) => EXTENSION.test(path));
    const sources = changed.filter((path) => isWithin(path, folder));
    // Cython's C files, and the objects of the last build.
    const records = ignored.filter(
      (path) =>
        path === inFolder(folder, "build") ||
        (NATIVE_SOURCE.test(path) && outputs.some((output) => stemOf(output) === stemOf(path))),
    );
    builds.push({
      folder,
      command,
      outputs,
      sources,
      records,
      isOptional: true,
      promised: await modulesOf(folder, trees.new),
    });
  }
  return builds;
}

async function lineIn(files: ListedFiles, folder: string, facts: BuildFacts): Promise<string | undefined> {
  const [setup = "", settings = ""] = await Promise.all(
    ["setup.py", "pyproject.toml"].map((name) => files.text(inFolder(folder, name))),
  );
  const python = (): string => quote(pythonFor(folder, facts));
  if (/ext_modules|rust_extensions|cffi_modules/.test(setup)) return `${python()} setup.py ${IN_PLACE}`;
  if (/ext-modules/.test(settings)) return `${python()} -c 'import setuptools; setuptools.setup()' ${IN_PLACE}`;
  return /build-backend\s*=\s*["']maturin/.test(settings) ? `${python()} -m maturin develop` : undefined;
}

/** An extension must be built by the Python that runs the tests. */
function pythonFor(folder: string, { root, calls, folder: start }: BuildFacts): string {
  const call = calls.find(({ name }) => /^(?:python[\d.]*|pytest)$/.test(name));
  if (call?.program.includes("/")) {
    const path = call.name === "pytest" ? `${posix.dirname(call.program)}/python` : call.program;
    return posix.isAbsolute(path) ? path : `./${posix.relative(`/${folder}`, posix.join("/", start, path))}`;
  }
  const [own] = environmentsOf(join(root, folder), folder);
  if (own !== undefined) return `${own}/bin/python`;
  if (call && call.name !== "pytest") return call.name;
  const beside = join(dirname(which("pytest", "/") ?? "/"), "python3");
  return existsSync(beside) ? beside : "python3";
}

/** The names of the modules, as paths. Python gives that name when one is missing. */
async function modulesOf(folder: string, files: ListedFiles): Promise<string[]> {
  const setup = (await files.text(inFolder(folder, "setup.py"))) ?? "";
  const names = [...setup.matchAll(/Extension\(\s*(?:name\s*=\s*)?["'](?:[\w.]+\.)?(\w+)["']/g)];
  return names.map(([, name = ""]) => inFolder(folder, name));
}
