import { isAbsolute, join, resolve } from "node:path";
import * as z from "zod/mini";
import { readText, realPathOf } from "../core/files.ts";
import { expandHome, userConfigFolder } from "../core/home.ts";
import { list, mcpTools } from "./settings.ts";
import { TomlFile } from "./toml.ts";

/** What a repository must not be able to choose for itself. */
const userSchema = z.partial(
  z.strictObject({
    sandbox_read: list('a list of paths such as ["~/tools/sdk"]'),
    unsandboxed: list('a list of repositories such as ["~/work/shop"]'),
    mcp_tools: mcpTools,
    chaos_hosts: list('a list of host names such as ["db.test.internal"]'),
  }),
);

export type UserSettings = z.infer<typeof userSchema>;

export function userSettingsPath(): string {
  return join(userConfigFolder(), "config.toml");
}

export function userSettings(): UserSettings {
  const path = userSettingsPath();
  return new TomlFile(readText(path) ?? "", path, "bad_settings").settings(userSchema);
}

/** Whether the user lets what agents supply run in this checkout with no sandbox. */
export function isUnsandboxed(root: string): boolean {
  return (userSettings().unsandboxed ?? [])
    .map(expandHome)
    .some((path) => isAbsolute(path) && realPathOf(resolve(path)) === root);
}
