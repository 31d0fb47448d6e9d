import { join } from "node:path";
import { readText } from "../../core/files.ts";
import { nameOf } from "../../core/paths.ts";
import type { Packages } from "../packages.ts";

const recordIn = (vendor: string): string => join(vendor, "modules.txt");

/** Only a project that vendors its modules has anything installed. */
export const packages: Packages = {
  manifest: "go.mod",
  managers: [{ lockfiles: ["go.mod"], install: () => "go mod vendor", installRecords: (source) => [recordIn(source)] }],
  installCall: /^go mod vendor\b/,
  isDependency: (path) => nameOf(path) === "vendor",
  owns: ({ path }) => nameOf(path) === "vendor",
  listInstalled: (source) => [readText(recordIn(source)) ?? ""],
};
