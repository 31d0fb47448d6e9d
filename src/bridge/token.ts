import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { readText, writeAtomically } from "../core/files.ts";
import { userConfigFolder } from "../core/home.ts";

export interface Tokens {
  file: string;
  full: string;
  /** Opens only the hooks and the guard, since it stands in a file that an agent reads. */
  hook: string;
}

/** It stays the same from one start to the next, until its file is removed. */
export function loadTokens(): Tokens {
  const file = join(userConfigFolder(), "bridge-token");
  mkdirSync(userConfigFolder(), { recursive: true });
  if (!/^[0-9a-f]{64}\s*$/.test(readText(file) ?? ""))
    writeAtomically(file, `${randomBytes(32).toString("hex")}\n`, 0o600);
  chmodSync(file, 0o600);
  const full = (readText(file) ?? "").trim();
  return { file, full, hook: createHmac("sha256", full).update("hooks").digest("hex") };
}

export function isSame(given: string, token: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(token)];
  return a.length === b.length && timingSafeEqual(a, b);
}
