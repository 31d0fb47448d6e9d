import { SETTINGS_PATH } from "./paths.ts";
import { type Settings, settingsSchema } from "./settings.ts";
import { TomlFile } from "./toml.ts";

/** `origin` says which copy of the file this is, as in "in HEAD". */
export function parseSettings(text: string | undefined, origin = ""): Settings {
  return text === undefined ? {} : new TomlFile(text, SETTINGS_PATH, "bad_settings", origin).settings(settingsSchema);
}
