import { join } from "node:path";
import { objectAt, parseObject } from "../../core/json.ts";
import { which } from "../../process/which.ts";
import type { Ecosystem, Project } from "../ecosystem.ts";
import type { PackageManager } from "../packages.ts";
import { MANAGED_LOCKFILES, pnpm, UNMANAGED_LOCKFILES, yarn } from "./managers.ts";
import { packages } from "./packages.ts";
import { tests } from "./test-rules.ts";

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
  carried: { settings: [".npmrc", ".nvmrc"] },
  runs: {
    editVariables(env) {
      // Under it, `node --test` runs nothing and exits 0.
      delete env.NODE_TEST_CONTEXT;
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

async function usualCommand({ read }: Project): Promise<string | undefined> {
  const manifest = parseObject(await read(packages.manifest));
  const script = objectAt(manifest, "scripts").test;
  if (typeof script !== "string" || script.includes("no test specified")) return undefined;
  const isUsed = async ({ lockfiles }: PackageManager) => (await Promise.all(lockfiles.map(read))).some(Boolean);
  const named = /^(pnpm|yarn)@/.exec(String(manifest?.packageManager))?.[1];
  const manager = named ?? ((await isUsed(pnpm)) ? "pnpm" : (await isUsed(yarn)) ? "yarn" : "npm");
  return `${which(manager, "/") ? manager : "npm"} test`;
}
