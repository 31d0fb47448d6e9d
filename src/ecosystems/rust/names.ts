import type { EcosystemNames } from "../ecosystem-names.ts";

export const TARGET = "target";

export const rustNames: EcosystemNames = {
  tools: /^(?:cargo|rustc)$/,
  pins: ["rust-toolchain", "rust-toolchain.toml"],
  buildFolders: [TARGET],
};
