import { join } from "node:path";
import { listFolder } from "../../core/files.ts";
import { nameOf } from "../../core/paths.ts";
import { type Moves, relocateAnySpelling, relocateScript } from "../../core/relocate.ts";
import type { Packages } from "../packages.ts";
import { isEnvironment, sitePackagesOf } from "./environment.ts";
import { warnOfCopies } from "./installed-copies.ts";
import { LOCKFILES, MANAGERS } from "./managers.ts";
import { manifestInstall } from "./manifest-install.ts";
import { BYTECODE_CACHE } from "./names.ts";
import { projectEnvironments } from "./project-environments.ts";

/** Launchers, activation scripts and editable installs. Poetry deletes the paths that a RECORD names. */
const NAMES_PATHS =
  /^\/bin\/[^/]+$|\.(?:pth|egg-link|dist-info\/RECORD)$|\/(?:_+editable_[^/]*\.py|pyvenv\.cfg|direct_url\.json)$/;

export const packages: Packages = {
  manifest: "pyproject.toml",
  managers: MANAGERS,
  manifestInstall,
  installCall: /\bpip[\d.]* install\b|^(?:uv (?:pip )?sync|poetry (?:install|sync)|tox|nox)\b/,
  isDependency: (path, root) => isEnvironment(join(root, path)),
  owns: ({ source }) => isEnvironment(source),
  findElsewhere: ({ root }, inside) => projectEnvironments(root, inside),
  listInstalled: (source) => sitePackagesOf(source).flatMap(listFolder),
  relocatorFor: (key) => (NAMES_PATHS.test(key) ? relocateInstalled : undefined),
  liveCaches: [BYTECODE_CACHE],
  amendsInstall: true,
  needsUnmadeInstall: async (path) => LOCKFILES.includes(nameOf(path)) || /requirements.*\.txt$/.test(nameOf(path)),
  warnOfCopies,
};

function relocateInstalled(text: string, moves: Moves): string {
  // An environment that was made through a link has that path in its activation scripts.
  const moved = relocateScript(
    text.replace(/^.*VIRTUAL_ENV=.*/gm, (line) => relocateAnySpelling(line, moves)),
    moves,
  );
  if (moved === text) return text;
  // A shebang cannot hold a space. This is the launcher that pip writes for such a path.
  return moved.replace(/^#!(\/.* .*\/bin\/python[\d.]*)$/m, `#!/bin/sh\n'''exec' "$1" "$$0" "$$@"\n' '''`);
}
