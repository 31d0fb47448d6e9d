import { swapSections } from "./swap-settings.ts";
import { namesACheck, speaksOf } from "./test-names.ts";
import type { SwapSettings } from "./test-rules.ts";

/** A rule with its recipe, or a variable. */
const ENTRY = /^[\w./-]+(?:[ \t]+[\w./-]+)*[ \t]*[:?+]*[:=].*(?:(?:(?<=\\)\r?\n|(?:\r?\n(?:#.*)?)*\r?\n\t).*)*\r?\n?/gm;

const swapMakefile: SwapSettings = (source, tests, { scripts }) =>
  swapSections(source, tests, ENTRY, (entry) => {
    const [, names = "", assigns] = /^([^:?+=]*)([:?+]*=)?/.exec(entry) ?? [];
    // "CHECKS" picks tests, but "ASSERTS" or "SPEC" may as well set up the program.
    const isForTests = (name: string): boolean =>
      assigns
        ? speaksOf(/test|check/i, name)
        : scripts.has(name) || speaksOf(/test|check/i, name) || (!name.includes(".") && namesACheck(name));
    return names.split(/\s+/).some(isForTests);
  });

/** Projects in any language may have one. */
export const MAKEFILES = { Makefile: swapMakefile, makefile: swapMakefile, GNUmakefile: swapMakefile };
