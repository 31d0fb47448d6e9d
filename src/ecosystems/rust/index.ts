import { homedir } from "node:os";
import { join } from "node:path";
import { readText } from "../../core/files.ts";
import type { Ecosystem, Project, RealityPaths } from "../ecosystem.ts";
import { parseToml } from "../swap-settings.ts";
import { buildCache } from "./build-cache.ts";
import { findBuilds } from "./builds.ts";
import { tests } from "./test-rules.ts";

const MANIFEST = "Cargo.toml";
const LOCKFILE = "Cargo.lock";
const DOWNLOADS = ["registry", "git"];
/** The variables that move the build folder, each with the setting that does the same. */
const FOLDER_SETTINGS = { CARGO_TARGET_DIR: "target-dir", CARGO_BUILD_BUILD_DIR: "build-dir" };

export const rust: Ecosystem = {
  name: "rust",
  tests,
  usualCommand,
  toolchain: { tool: "rustc", marker: MANIFEST, programBehind: ({ name }) => (name === "cargo" ? "rustc" : undefined) },
  lockfiles: [LOCKFILE],
  // Libraries often ignore it.
  carried: { dependencyLists: [LOCKFILE] },
  buildCache,
  findBuilds,
  runs: { editVariables: buildInReality },
  sandbox: {
    homeFolders: [".rustup", ...DOWNLOADS.map((name) => `.cargo/${name}`)],
    namedFolders: ({ RUSTUP_HOME, CARGO_HOME }) => [
      RUSTUP_HOME,
      ...DOWNLOADS.map((name) => CARGO_HOME && join(CARGO_HOME, name)),
    ],
    secrets: () => [join(cargoHome(process.env), "credentials.toml")],
  },
};

/** At the root of a workspace that is a package too, a bare `cargo test` leaves out the members. */
async function usualCommand({ read }: Project): Promise<string | undefined> {
  const manifest = await read(MANIFEST);
  if (manifest === undefined) return undefined;
  return parseToml(manifest)?.workspace === undefined ? "cargo test" : "cargo test --workspace";
}

/** With a shared build folder, one arm runs the other's program, and the user's next build runs an arm's. */
function buildInReality(env: NodeJS.ProcessEnv, { root, seenRoot }: RealityPaths): void {
  const settings = [cargoHome(env), join(root, ".cargo")]
    .flatMap((folder) => ["config.toml", "config"].map((name) => readText(join(folder, name)) ?? ""))
    .join("\n");
  for (const [name, key] of Object.entries(FOLDER_SETTINGS)) {
    const shared = env[name] ?? env[name.replace("CARGO_", "CARGO_BUILD_")] ?? settings.includes(key);
    if (shared) env[name] = join(seenRoot, buildCache.folder);
  }
}

function cargoHome(env: NodeJS.ProcessEnv): string {
  return env.CARGO_HOME ?? join(homedir(), ".cargo");
}
