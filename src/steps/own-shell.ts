import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { readText } from "../core/files.ts";
import { upwardFrom } from "../core/paths.ts";
import { NAMES_SHELL } from "./package-scripts.ts";

/** Whether a variable or a settings file outside Git names a shell for package scripts. Dojo's own would displace it. */
export function hasOwnScriptShell(root: string, folder: string, env = process.env): boolean {
  const config = env.XDG_CONFIG_HOME ?? join(homedir(), ".config");
  const files = [
    ...upwardFrom(folder).map((each) => join(root, each, ".npmrc")),
    env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? join(homedir(), ".npmrc"),
    join(homedir(), ".yarnrc"),
    ...[config, join(homedir(), "Library/Preferences")].flatMap((each) =>
      ["rc", "config.yaml"].map((name) => join(each, "pnpm", name)),
    ),
    join(dirname(process.execPath), "../etc/npmrc"),
  ];
  return [...Object.keys(env), ...files.map(readSettings)].some((text) => NAMES_SHELL.test(text));
}

function readSettings(path: string): string {
  try {
    return readText(path) ?? "";
  } catch {
    // What Dojo may not read, the package manager may not either.
    return "";
  }
}
