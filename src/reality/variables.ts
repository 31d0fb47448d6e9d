import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { readText } from "../core/files.ts";
import type { Command } from "../core/result.ts";
import { uvEnvironmentOutside } from "../ecosystems/python/project-environments.ts";
import { pythonRedirectOf } from "../ecosystems/python/redirect.ts";
import { detachedEnvironment } from "../git/environment.ts";
import { commandArgv, quote } from "../shell/quote.ts";
import { type Moves, relocateAnySpelling } from "./relocate.ts";
import type { Slot } from "./slot.ts";

// Under the first, `node --test` runs nothing and exits 0. The second would share compiled files between trees.
const DROPPED = new Set(["NODE_TEST_CONTEXT", "PYTHONPYCACHEPREFIX", "OLDPWD"]);
const CARGO_FOLDERS = { CARGO_TARGET_DIR: "target-dir", CARGO_BUILD_BUILD_DIR: "build-dir" };

/** The user's environment, with all that pointed into the checkout pointing into the reality. */
export function realityEnvironment(slot: Slot, moves: Moves): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = {};
  for (const [name, value = ""] of Object.entries(detachedEnvironment())) {
    if (!DROPPED.has(name)) env[name] = name === "HOME" ? value : relocateAnySpelling(value, moves);
  }
  // uv and Poetry use the reality's `.venv`, and leave the user's environments alone.
  if (uvEnvironmentOutside(slot.root, env)) delete env.UV_PROJECT_ENVIRONMENT;
  env.POETRY_VIRTUALENVS_IN_PROJECT = "true";
  // With a shared build folder, one arm runs the other's program, and the user's next build runs an arm's.
  const cargoConfig = [env.CARGO_HOME ?? join(homedir(), ".cargo"), join(slot.root, ".cargo")]
    .flatMap((folder) => ["config.toml", "config"].map((name) => readText(join(folder, name)) ?? ""))
    .join("\n");
  for (const [name, key] of Object.entries(CARGO_FOLDERS)) {
    const shared = env[name] ?? env[name.replace("CARGO_", "CARGO_BUILD_")] ?? cargoConfig.includes(key);
    if (shared) env[name] = join(slot.root, "target");
  }
  return {
    ...env,
    CI: "true",
    GIT_CEILING_DIRECTORIES: slot.dir,
    PYTHONPATH: [pythonRedirectOf(slot), env.PYTHONPATH].filter(Boolean).join(delimiter),
    // Go would replay a cached pass, and one lucky run would stand for every pair.
    GOFLAGS: `-count=1 ${env.GOFLAGS ?? savedGoFlags()}`.trim(),
  };
}

/** The command, with its paths into the checkout moved too, and the Python redirect kept where it sets its own path. */
export function realityArgv(command: Command, slot: Slot, moves: Moves): string[] {
  const redirect = pythonRedirectOf(slot);
  return commandArgv(command).map((word) =>
    relocateAnySpelling(word, moves).replace(/(?<!\w)PYTHONPATH=/g, (start) => {
      const isShellLine = typeof command === "string" || /\s/.test(word);
      return `${start}${isShellLine ? quote(redirect) : redirect}${delimiter}`;
    }),
  );
}

/** The variable hides what `go env -w` has saved. */
function savedGoFlags(): string {
  const configHome =
    process.platform === "darwin"
      ? join(homedir(), "Library/Application Support")
      : (process.env.XDG_CONFIG_HOME ?? join(homedir(), ".config"));
  return /^GOFLAGS=(.*)$/m.exec(readText(process.env.GOENV ?? join(configHome, "go/env")) ?? "")?.[1] ?? "";
}
