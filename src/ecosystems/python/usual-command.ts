import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { listFolder, readText } from "../../core/files.ts";
import { upwardFrom } from "../../core/paths.ts";
import { which } from "../../process/which.ts";
import { quote } from "../../shell/quote.ts";
import type { Project } from "../ecosystem.ts";
import { isEnvironment, sitePackagesOf } from "./environment.ts";
import { poetry, uv } from "./managers.ts";
import { VIRTUALENV_NAMES } from "./names.ts";

const MARKERS = ["pytest.ini", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "conftest.py"];

export async function usualCommand({ read, path, folder }: Project): Promise<string | undefined> {
  const markers = await Promise.all(MARKERS.map(read));
  return markers.some((text) => text !== undefined) ? pytestIn(path, folder) : undefined;
}

/** A small project may have tests and no settings. */
export function guessCommand(root: string): string | undefined {
  const names = ["", "test", "tests"].flatMap((folder) => listFolder(join(root, folder)));
  return names.some((name) => /^test_.*\.py$|_test\.py$/.test(name)) ? pytestIn(root, "") : undefined;
}

/** The virtualenvs in a project's folder and in those above it, as a workspace has, from that folder. Nearest first. */
export function environmentsOf(path: string, folder: string): string[] {
  return upwardFrom(folder).flatMap((_, steps) => {
    const above = resolve(path, "../".repeat(steps));
    return [...new Set([...VIRTUALENV_NAMES, ...listFolder(above).sort()])]
      .map((name) => join(above, name))
      .filter((each) => isEnvironment(each) && existsSync(join(each, "bin/python")))
      .map((each) => relative(path, each));
  });
}

/** The `pytest` on PATH may belong to another Python, which imports another copy of the project. */
function pytestIn(path: string, folder: string): string {
  const own = environmentsOf(path, folder).find((each) => hasPytest(join(path, each)));
  if (own !== undefined) return `${quote(`${own}/bin/python`)} -m pytest`;
  const active = process.env.VIRTUAL_ENV;
  if (active) return !existsSync(join(active, "bin/pytest")) && hasPytest(active) ? "python -m pytest" : "pytest";
  const has = (file: string): boolean => existsSync(join(path, file));
  const [manager] =
    Object.entries({ uv, poetry }).find(([name, { lockfiles }]) => lockfiles.some(has) && which(name, "/")) ?? [];
  return manager === undefined ? "pytest" : `${manager} run pytest`;
}

/** It may be installed there, in a folder that a `.pth` file adds, or in the Python that the environment was made from. */
function hasPytest(environment: string): boolean {
  const settings = readText(join(environment, "pyvenv.cfg")) ?? "";
  if (/^include-system-site-packages\s*=\s*true/im.test(settings)) return true;
  const withAdded = (site: string): string[] => [
    site,
    ...listFolder(site)
      .filter((name) => name.endsWith(".pth"))
      .flatMap((name) => (readText(join(site, name)) ?? "").split("\n"))
      .map((line) => resolve(site, line.trim())),
  ];
  const places = [join(environment, "bin"), ...sitePackagesOf(environment).flatMap(withAdded)];
  return places.some((place) => existsSync(join(place, "pytest")));
}
