import { basename, delimiter, dirname } from "node:path";
import { type Moves, relocateAnySpelling } from "../core/relocate.ts";
import type { Command } from "../core/result.ts";
import { ECOSYSTEMS } from "../ecosystems/index.ts";
import { detachedEnvironment } from "../git/environment.ts";
import { commandArgv } from "../shell/quote.ts";
import type { Slot } from "./slot.ts";

/** The user's variables, with all that pointed into the checkout pointing into the reality. */
export function realityVariables(slot: Slot, moves: Moves): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = {};
  for (const [name, value = ""] of Object.entries(detachedEnvironment())) {
    if (name !== "OLDPWD") env[name] = name === "HOME" ? value : relocateAnySpelling(value, moves);
  }
  for (const { runs } of ECOSYSTEMS) runs.editVariables(env, slot);
  // Rails would hand the tests to the Spring server that runs in the checkout.
  env.DISABLE_SPRING = "1";
  // Compose names a project after its folder, and would take the reality for the user's own running one.
  env.COMPOSE_PROJECT_NAME ??= `dojo-${basename(slot.dir)}`;
  return { ...env, GIT_CEILING_DIRECTORIES: [slot.seenRoot, slot.root].map(dirname).join(delimiter) };
}

/** The command, whose paths and whose own assignments of variables lead into the reality too. */
export function realityArgv(command: Command, slot: Slot, moves: Moves): string[] {
  return commandArgv(command).map((word) => {
    const isShellLine = typeof command === "string" || /\s/.test(word);
    return ECOSYSTEMS.reduce(
      (edited, { runs }) => runs.editWord?.(edited, isShellLine, slot) ?? edited,
      relocateAnySpelling(word, moves),
    );
  });
}
