import { RUNNERS } from "./index.ts";

/** The keys under which runners keep their settings in a project's manifest. */
export const RUNNER_SETTINGS_KEYS: readonly string[] = RUNNERS.flatMap(({ settingsKey }) => settingsKey ?? []);

export function isRunnerSettings(path: string): boolean {
  return RUNNERS.some(({ settingsFiles }) => settingsFiles?.test(path));
}
