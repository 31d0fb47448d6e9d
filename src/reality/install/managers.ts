import { join } from "node:path";
import { listFolder } from "../../core/files.ts";
import { nameOf } from "../../core/paths.ts";
import { npmInstalled, pnpmInstalled, yarnInstalled } from "../../ecosystems/node/install-records.ts";
import type { Call } from "../../shell/calls.ts";
import { quote } from "../../shell/quote.ts";
import { type Dependency, isPythonEnvironment } from "../untracked-files.ts";

export interface Manager {
  lockfile: RegExp;
  /** Whether a folder is one of those that this manager fills. */
  owns(dependency: Dependency): boolean;
  /** The shell line. `folder` is the installed one and `lockfile` a name, both from the project. */
  install(folder: string, lockfile: string): string;
  /** The install changes a copy of the user's folder, since the lockfile may not list all that the tests need. */
  amends?: boolean;
  /** Files, in the installed folder, that each install writes. */
  receipts(source: string): string[];
  /** Whether the project's install is the one that a lockfile describes, where the manager's own records tell. */
  matches?(lockText: string | undefined, project: string, exactly: boolean): boolean | undefined;
  /** A call by which the user's own command installs. */
  installCall: RegExp;
}

const nodeManager = (
  lockfile: RegExp,
  install: string,
  matches: Manager["matches"],
  ...receipts: string[]
): Manager => ({
  matches,
  lockfile,
  owns: ({ path }) => /(?:^|\/)(?:node_modules|\.pnp\.[\w.]+|\.yarn)(?:\/|$)/.test(path),
  install: () => install,
  receipts: (source) => receipts.map((name) => join(source, name)),
  installCall: /^(?:(?:npm|pnpm|yarn) (?:ci|i|install|clean-install)\b|yarn(?: --(?:frozen-lockfile|immutable))?$)/,
});

const pythonManager = (lockfile: RegExp, install: Manager["install"]): Manager => ({
  lockfile,
  owns: ({ source }) => isPythonEnvironment(source),
  install,
  amends: true,
  receipts: sitePackagesOf,
  installCall: /\bpip[\d.]* install\b|^(?:uv (?:pip )?sync|poetry (?:install|sync)|tox|nox)\b/,
});

export const NPM = nodeManager(
  /^(?:package-lock|npm-shrinkwrap)\.json$/,
  "npm ci --include=dev",
  npmInstalled,
  ".package-lock.json",
);

export const MANAGERS: Manager[] = [
  nodeManager(
    /^pnpm-lock\.yaml$/,
    "pnpm install --frozen-lockfile --package-import-method=copy",
    pnpmInstalled,
    ".modules.yaml",
  ),
  nodeManager(/^yarn\.lock$/, "yarn install --frozen-lockfile", yarnInstalled, ".yarn-integrity", ".yarn-state.yml"),
  NPM,
  pythonManager(/^uv\.lock$/, (folder) => `UV_PROJECT_ENVIRONMENT=${quote(folder)} uv sync --frozen --inexact`),
  pythonManager(/^poetry\.lock$/, (folder) => `VIRTUAL_ENV="$PWD"/${quote(folder)} poetry install --no-interaction`),
  pythonManager(/^(?:\w+[-_])?requirements.*\.txt$/, (folder, lockfile) => {
    const [python, list] = [quote(`${folder}/bin/python`), quote(lockfile)];
    const installer = `${python} -m pip --version >/dev/null 2>&1`;
    return `if ${installer}; then ${python} -m pip install -r ${list}; else uv pip install -p ${python} -r ${list}; fi`;
  }),
  {
    lockfile: /^go\.mod$/,
    owns: ({ path }) => nameOf(path) === "vendor",
    install: () => "go mod vendor",
    receipts: (source) => [join(source, "modules.txt")],
    installCall: /^go mod vendor\b/,
  },
];

export function installsItself(manager: Manager, calls: readonly Call[]): boolean {
  return calls.some(({ name, args }) => manager.installCall.test([name, ...args].join(" ")));
}

export function sitePackagesOf(environment: string): string[] {
  return listFolder(join(environment, "lib"))
    .filter((name) => name.startsWith("python"))
    .map((name) => join(environment, "lib", name, "site-packages"));
}
