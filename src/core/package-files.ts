import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A file that ships with Dojo. */
export function packageFile(path: string): string {
  // Built code runs from `dist`, and tests run this file where it is.
  const root = new URL(import.meta.url.endsWith(".ts") ? "../.." : "..", import.meta.url);
  return join(fileURLToPath(root), path);
}
