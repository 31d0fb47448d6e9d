import { listFolder } from "../../core/files.ts";
import { isObject, objectAt } from "../../core/json.ts";
import { folderOf, upwardFrom } from "../../core/paths.ts";
import { quote } from "../../shell/quote.ts";
import type { InstallPlace, ManifestInstall, Requirement } from "../packages.ts";
import { parseToml } from "../swap-settings.ts";
import { sitePackagesOf } from "./environment.ts";
import { pipInstall } from "./managers.ts";

export const manifestInstall: ManifestInstall = {
  requirementsIn,
  projectOf: async (folder, _, installed) =>
    upwardFrom(folder).find((each) => installed.some(({ path }) => folderOf(path) === each)) ?? folder,
  isMet,
  managerFor: async (unmet) => ({
    lockfiles: [],
    install: (folder) => pipInstall(folder, unmet.map(({ text }) => quote(text)).join(" ")),
    installRecords: sitePackagesOf,
  }),
};

function requirementsIn(text: string): Map<string, Requirement> {
  const manifest = parseToml(text);
  const project = objectAt(manifest, "project");
  const groups = [objectAt(project, "optional-dependencies"), objectAt(manifest, "dependency-groups")];
  const requirements = new Map<string, Requirement>();
  const add = (list: unknown, isOptional: boolean): void => {
    for (const text of Array.isArray(list) ? list : []) {
      const [, name, marker = ""] = (!isObject(text) && /^\s*(\w[\w.-]*)[^;]*(;.*)?/.exec(String(text))) || [];
      // One package may be listed once for each platform or version of Python.
      if (name !== undefined) requirements.set(`${normalized(name)}${marker}`, { text: String(text), isOptional });
    }
  };
  for (const list of groups.flatMap(Object.values)) add(list, true);
  add(project.dependencies, false);
  return requirements;
}

/** An install removes nothing, so a package that is no longer asked for may stay. */
async function isMet(
  key: string,
  requirement: Requirement | undefined,
  { installed }: InstallPlace,
): Promise<boolean | undefined> {
  if (requirement === undefined) return true;
  const version = installed
    .flatMap(({ source }) => sitePackagesOf(source).flatMap(listFolder))
    .map((entry) => /^(.+?)-([^-]+)\.dist-info$/.exec(entry) ?? [])
    .find(([, name = ""]) => normalized(name) === key.replace(/;.*/, ""))?.[2];
  if (version === undefined) return requirement.isOptional === true;
  const asked = requirement.text.replace(/^\s*[\w.-]+|;.*|\s/g, "");
  // pip itself judges a range, and needs no network where that is met.
  return asked === "" || asked === `==${version}`;
}

function normalized(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}
