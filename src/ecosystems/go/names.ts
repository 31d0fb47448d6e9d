import type { EcosystemNames } from "../ecosystem-names.ts";

export const goNames: EcosystemNames = { tools: /^go$/, versionArgument: "version", pins: ["go.mod"] };
