import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { readText } from "../../core/files.ts";
import { objectAt, parseObject } from "../../core/json.ts";
import { inFolder, upwardFrom } from "../../core/paths.ts";
import type { ListedFiles, TreeFiles } from "../../git/reader.ts";
import type { InstallPlace, ManifestInstall, PackageManager, Requirement } from "../packages.ts";
import { managerFor, npm, pnpm, yarn } from "./managers.ts";
import { membersOf } from "./workspaces.ts";

/** Where a package is in several, the last decides what is installed. */
const SECTIONS = ["peerDependencies", "devDependencies", "dependencies", "optionalDependencies"];
/** Stands for all the versions that a manifest forces on other packages' dependencies. No package has such a name. */
const OVERRIDES = " overrides";

export const manifestInstall: ManifestInstall = { requirementsIn, projectOf, isMet, managerFor: unfrozenManager };

function requirementsIn(text: string): Map<string, Requirement> {
  const manifest = parseObject(text);
  const requirements = new Map<string, Requirement>();
  for (const section of SECTIONS) {
    const isOptional = /^(?:peer|optional)/.test(section);
    for (const [name, range] of Object.entries(objectAt(manifest, section)))
      requirements.set(name, { text: String(range), isOptional });
  }
  const forced = [manifest?.overrides, manifest?.resolutions, objectAt(manifest, "pnpm").overrides];
  return requirements.set(OVERRIDES, { text: JSON.stringify(forced) });
}

async function projectOf(folder: string, files: ListedFiles): Promise<string> {
  for (const above of upwardFrom(folder).slice(1))
    if ((await membersOf(above, files)).some((member) => member.folder === folder)) return above;
  return folder;
}

async function isMet(
  name: string,
  requirement: Requirement | undefined,
  { folder, project, installed }: InstallPlace,
): Promise<boolean | undefined> {
  if (name === OVERRIDES) return undefined;
  const sources = upwardFrom(folder).flatMap((each) =>
    installed.filter(({ path }) => path === inFolder(each, "node_modules")),
  );
  // Plug'n'Play keeps no folder for a package.
  if (sources.length === 0) return undefined;
  const found = sources.map(({ source }) => parseObject(readText(join(source, name, "package.json")))).find(Boolean);
  if (requirement === undefined) return found === undefined;
  if (found === undefined) return requirement.isOptional === true;
  if (requirement.text === "*" || requirement.text.startsWith("workspace:")) return true;
  if (requirement.text.startsWith("file:")) {
    const asked = `file:${posix.join(posix.relative(`/${project}`, `/${folder}`), requirement.text.slice("file:".length))}`;
    if (sources.some(({ source }) => originOf(name, source) === asked)) return true;
  }
  const [{ default: validRange }, { default: satisfies }] = await Promise.all([
    import("semver/ranges/valid.js"),
    import("semver/functions/satisfies.js"),
  ]);
  return validRange(requirement.text) === null ? undefined : satisfies(String(found.version), requirement.text);
}

/** Where npm has recorded that it took a package from. */
function originOf(name: string, modules: string): unknown {
  const packages = objectAt(parseObject(readText(join(modules, ".package-lock.json"))), "packages");
  return objectAt(packages, `node_modules/${name}`).resolved;
}

/** The manager that made the user's install, else the one that the project names. */
async function unfrozenManager(
  _: readonly Requirement[],
  { project, installed }: InstallPlace,
  files: TreeFiles,
): Promise<PackageManager> {
  const hasMade = ({ installRecords }: PackageManager): boolean =>
    installed.some(({ source }) => installRecords(source).some(existsSync));
  const name = hasMade(pnpm) ? "pnpm" : hasMade(yarn) ? "yarn" : await managerFor(project, files);
  if (name === "pnpm")
    return { ...pnpm, install: () => "pnpm install --no-frozen-lockfile --package-import-method=copy" };
  if (name === "yarn") return { ...yarn, install: () => "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install" };
  // Starting from the user's install keeps every other package at the version that the other arm has.
  return { ...npm, install: () => "npm install --no-save --include=dev --no-audit --no-fund", amendsInstall: true };
}
