import type { EcosystemNames } from "../ecosystem-names.ts";

export const nodeNames: EcosystemNames = {
  tools: /^(?:node|npm|pnpm|yarn|bun|deno)$/,
  offline: { COREPACK_ENABLE_AUTO_PIN: "0", COREPACK_ENABLE_NETWORK: "0" },
  pins: [".nvmrc", ".node-version"],
  caches: [".turbo", ".nx", ".wireit"],
  rebuilt: ["node_modules", ".next"],
  buildFolders: [".next"],
  localFolders: ["node_modules"],
};
