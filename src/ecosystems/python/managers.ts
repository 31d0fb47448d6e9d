import { quote } from "../../shell/quote.ts";
import type { PackageManager } from "../packages.ts";
import { sitePackagesOf } from "./environment.ts";

export const uv: PackageManager = {
  lockfiles: ["uv.lock"],
  install: (folder) => `UV_PROJECT_ENVIRONMENT=${quote(folder)} uv sync --frozen --inexact`,
  installRecords: sitePackagesOf,
};

export const poetry: PackageManager = {
  lockfiles: ["poetry.lock"],
  install: (folder) => `VIRTUAL_ENV="$PWD"/${quote(folder)} poetry install --no-interaction`,
  installRecords: sitePackagesOf,
};

const pip: PackageManager = {
  lockfiles: ["requirements.txt"],
  extraLockfiles: /^(?:\w+[-_]requirements.*|requirements.+)\.txt$/,
  install: (folder, lockfile) => pipInstall(folder, `-r ${quote(lockfile)}`),
  installRecords: sitePackagesOf,
};

export const MANAGERS = [uv, poetry, pip];
export const LOCKFILES = [...MANAGERS.flatMap(({ lockfiles }) => lockfiles), "Pipfile.lock"];

/** A virtualenv that uv made has no pip. */
export function pipInstall(folder: string, words: string): string {
  const python = quote(`${folder}/bin/python`);
  const hasPip = `${python} -m pip --version >/dev/null 2>&1`;
  return `if ${hasPip}; then ${python} -m pip install ${words}; else uv pip install -p ${python} ${words}; fi`;
}
