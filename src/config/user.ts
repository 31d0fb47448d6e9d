import { join } from "node:path";
import * as z from "zod/mini";
import { readText } from "../core/files.ts";
import { userConfigFolder } from "../core/home.ts";
import { list } from "./settings.ts";
import { TomlFile } from "./toml.ts";

/** What a repository must not be able to choose for itself. */
const userSchema = z.partial(
  z.strictObject({
    sandbox_read: list('a list of paths such as ["~/tools/sdk"]'),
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
