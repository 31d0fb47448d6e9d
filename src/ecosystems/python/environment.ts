import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../core/files.ts";

export const ENVIRONMENT_MARKS = ["pyvenv.cfg", "conda-meta"];

/** Whether a folder is a virtualenv or a conda environment. */
export function isEnvironment(path: string): boolean {
  return ENVIRONMENT_MARKS.some((mark) => existsSync(join(path, mark)));
}

export function sitePackagesOf(environment: string): string[] {
  return listFolder(join(environment, "lib"))
    .filter((name) => name.startsWith("python"))
    .map((name) => join(environment, "lib", name, "site-packages"));
}
