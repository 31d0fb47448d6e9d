import type { OutsideEnvironmentRules } from "../ecosystem.ts";
import { isEnvironment } from "./environment.ts";
import { findEnvironments, needsProtection } from "./find-environments.ts";
import { takeReported } from "./intercept.ts";

/** Python finds its environment by its own real path, and installers edit the rest in place. */
const ALWAYS_COPIED = /^\/bin\/(?:python|pypy)[^/]*$|^\/conda-meta\/history$|\.(?:pth|egg-link|dist-info\/RECORD)$/;
/** A launcher names its environment's Python. Anything larger in `bin` is a compiled program. */
const LARGEST_LAUNCHER_BYTES = 2 ** 20;
/** Python replaces the first whole. Libraries must all come from one place, or macOS would load some twice. */
const ALWAYS_LINKED = /\.(?:pyc|a|dylib|so(?:\.\d+)*)$/;

/** Links are safe here: installers remove a file before they write it, since conda and uv link to their caches too. */
export const outsideEnvironments: OutsideEnvironmentRules = {
  isEnvironment,
  find: findEnvironments,
  takeRefused: (reality, root, cache) => takeReported(reality).filter((path) => needsProtection(path, root, cache)),
  // Conda's base holds its download cache and the other environments.
  foreignKeys: ["/pkgs", "/envs"],
  mustCopy: (key, bytes) => ALWAYS_COPIED.test(key) || (key.startsWith("/bin/") && bytes <= LARGEST_LAUNCHER_BYTES),
  mustLink: (key) => ALWAYS_LINKED.test(key),
};
