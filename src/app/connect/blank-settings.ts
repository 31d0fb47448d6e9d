import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "../../core/digest.ts";
import { userConfigFolder } from "../../core/home.ts";

// Once Dojo's entries are in it, a settings file that was there and said nothing looks like one that Dojo made.
// So its text is kept, and for each user, since one client's settings belong to no repository.

export function blankCopyOf(file: string): string {
  return join(userConfigFolder(), "blank-settings", digest(file));
}

/** Undefined forgets it. */
export function keepBlank(file: string, text: string | undefined): void {
  const copy = blankCopyOf(file);
  if (text === undefined) rmSync(copy, { force: true });
  else {
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, text);
  }
}
