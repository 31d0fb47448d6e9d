import { join } from "node:path";
import type { Ecosystem } from "../ecosystem.ts";
import { MANAGED_LOCKFILES, UNMANAGED_LOCKFILES } from "./managers.ts";
import { packages } from "./packages.ts";
import { switchOffTaskCaches } from "./task-caches.ts";
import { tests } from "./test-rules.ts";
import { usualCommand } from "./usual-command.ts";

export const node: Ecosystem = {
  name: "node",
  tests,
  usualCommand,
  toolchain: {
    tool: "node",
    marker: packages.manifest,
    programBehind: ({ name }) => (/^(?:npm|pnpm|yarn)$/.test(name) ? "node" : undefined),
    variables: ["NODE_ENV", "NODE_OPTIONS"],
  },
  lockfiles: [...MANAGED_LOCKFILES, ...UNMANAGED_LOCKFILES],
  packages,
  findBuilds: async (facts) => (await import("./builds.ts")).findBuilds(facts),
  carried: { settings: [".npmrc", ".nvmrc"] },
  runs: {
    editVariables(env) {
      // Under it, `node --test` runs nothing and exits 0.
      delete env.NODE_TEST_CONTEXT;
      switchOffTaskCaches(env);
    },
  },
  sandbox: {
    homeFolders: [
      ...[".nvm", ".volta", ".bun/bin", ".local/share/fnm", "Library/Application Support/fnm"],
      ...[".cache/node/corepack", ".local/share/pnpm", "Library/pnpm"],
      ...[".yarn/berry/cache", ".local/share/yarn/berry/cache"],
      ...[".cache/ms-playwright", "Library/Caches/ms-playwright"],
    ],
    namedFolders: (env) => [env.NVM_DIR, env.VOLTA_HOME, env.COREPACK_HOME],
    installationOf: (programFolder) => /^.*?\/node_modules(?=\/)/.exec(programFolder)?.[0],
    secrets: (shown) => [
      "/etc/npmrc",
      ...shown.filter((folder) => folder.endsWith("/bin")).map((bin) => join(bin, "../etc/npmrc")),
    ],
    // With no network, npm and npx would try for over a minute before they gave up.
    variables: { npm_config_fetch_retries: "0" },
  },
};
