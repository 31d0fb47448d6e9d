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
  install(folder, lockfile) {
    const [python, list] = [quote(`${folder}/bin/python`), quote(lockfile)];
    const hasPip = `${python} -m pip --version >/dev/null 2>&1`;
    return `if ${hasPip}; then ${python} -m pip install -r ${list}; else uv pip install -p ${python} -r ${list}; fi`;
  },
  installRecords: sitePackagesOf,
};

export const MANAGERS = [uv, poetry, pip];
export const LOCKFILES = [...MANAGERS.flatMap(({ lockfiles }) => lockfiles), "Pipfile.lock"];
