import { statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { ifPresent, listFolder, readText, realPathOf, remove } from "../core/files.ts";
import { inFolder, isWithin } from "../core/paths.ts";
import type { Variables } from "../process/secrets.ts";
import { isExample } from "./variable-sources.ts";

/**
 * A loader may let a `.env` file win over the environment, so the reality's own files get the new values too. Returns
 * the paths of the files that it changed.
 */
export function rewriteEnvFiles(
  root: string,
  folders: readonly string[],
  isSandboxed: boolean,
  changesTo: (variables: Variables, folder: string) => Variables,
): string[] {
  const isInside = (path: string): boolean => isWithin(realPathOf(path), realPathOf(root));
  const rewrite = (folder: string, name: string): boolean => {
    const file = join(root, folder, name);
    // A link to a file is replaced, and never written through. What it leads to must not be copied into a sandbox.
    const stats = isInside(isSandboxed ? file : dirname(file)) ? ifPresent(() => statSync(file)) : undefined;
    if (!stats?.isFile()) return false;
    const text = readText(file) ?? "";
    const own = parseEnv(text);
    const changes = Object.entries(changesTo(own, folder)).filter(([key, value]) => key in own && own[key] !== value);
    if (changes.length === 0) return false;
    remove(file);
    writeFileSync(file, withValues(text, Object.fromEntries(changes)), { mode: stats.mode, flag: "wx" });
    return true;
  };
  return folders.flatMap((folder) =>
    listFolder(join(root, folder))
      .filter((name) => name.startsWith(".env") && !isExample(name) && rewrite(folder, name))
      .map((name) => inFolder(folder, name)),
  );
}

/** Changes the lines of a `.env` file that set these variables. Undefined removes a line. */
export function withValues(text: string, values: Variables): string {
  return text.replace(/^([ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=).*/gm, (line, start: string, name: string) => {
    if (!Object.hasOwn(values, name)) return line;
    const value = values[name];
    // A shell may read the file too.
    return value === undefined ? "" : start + (/^[\w@%+=:,./-]*$/.test(value) ? value : `"${value}"`);
  });
}
