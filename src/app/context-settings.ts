import { existsSync } from "node:fs";
import { join } from "node:path";
import { SETTINGS_PATH } from "../config/paths.ts";
import type { Client } from "../core/clients.ts";

const DEFAULT_TOKENS = 1000;

export async function contextSettings(root: string): Promise<{ tokens: number; clients: Client[] | undefined }> {
  // The schema takes longer to load than all else that `dojo context` does.
  const settings = existsSync(join(root, SETTINGS_PATH))
    ? (await import("../config/load.ts")).checkoutSettings(root)
    : {};
  return { tokens: settings.context_tokens ?? DEFAULT_TOKENS, clients: settings.clients };
}
