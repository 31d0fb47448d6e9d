import { isAbsolute, join } from "node:path";
import { homeFolder } from "./home-folder.ts";

export function userConfigFolder(): string {
  return ownFolder("XDG_CONFIG_HOME", ".config");
}

/** Dojo's folder in one of the user's base folders. */
export function ownFolder(variable: string, usual: string): string {
  const chosen = process.env[variable];
  return join(chosen && isAbsolute(chosen) ? chosen : join(homeFolder(), usual), "dojo");
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homeFolder());
}
