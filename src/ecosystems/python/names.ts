import { folderOf } from "../../core/paths.ts";
import type { EcosystemNames } from "../ecosystem-names.ts";

export const BYTECODE_CACHE = "__pycache__";
export const VIRTUALENV_NAMES = [".venv", "venv"];

export const pythonNames: EcosystemNames = {
  tools: /^python[\d.]*$/,
  pins: [".python-version"],
  caches: [BYTECODE_CACHE, ".pytest_cache", ".mypy_cache", ".ruff_cache"],
  cacheFiles: ["*.pyc"],
  rebuilt: [".venv", ".tox"],
  localFolders: [BYTECODE_CACHE],
  localEntries: VIRTUALENV_NAMES,
  // A virtualenv may ignore itself from within, or not at all.
  installsAmong: (paths) =>
    paths.filter((path) => path.endsWith("/pyvenv.cfg") && !/(?:^|\/)\.[nt]ox\//.test(path)).map(folderOf),
};
