import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A file that ships with Dojo. The bundle sits directly in `dist`, one level below the package's root. */
export function packageFile(path: string): string {
  return join(fileURLToPath(new URL("..", import.meta.url)), path);
}
