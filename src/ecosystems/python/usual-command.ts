import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../core/files.ts";
import { which } from "../../process/which.ts";
import type { Project } from "../ecosystem.ts";
import { poetry, uv } from "./managers.ts";
import { VIRTUALENV_NAMES } from "./names.ts";

const MARKERS = ["pytest.ini", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "conftest.py"];

export async function usualCommand({ read, path }: Project): Promise<string | undefined> {
  const markers = await Promise.all(MARKERS.map(read));
  return markers.some((text) => text !== undefined) ? pytestIn(path) : undefined;
}

/** A small project may have tests and no settings. */
export function guessCommand(root: string): string | undefined {
  const names = ["", "test", "tests"].flatMap((folder) => listFolder(join(root, folder)));
  return names.some((name) => /^test_.*\.py$|_test\.py$/.test(name)) ? pytestIn(root) : undefined;
}

function pytestIn(path: string): string {
  const has = (file: string): boolean => existsSync(join(path, file));
  const installed = VIRTUALENV_NAMES.map((name) => `${name}/bin/pytest`).find(has);
  if (installed !== undefined || process.env.VIRTUAL_ENV) return installed ?? "pytest";
  const [manager] =
    Object.entries({ uv, poetry }).find(([name, { lockfiles }]) => lockfiles.some(has) && which(name, "/")) ?? [];
  return manager === undefined ? "pytest" : `${manager} run pytest`;
}
