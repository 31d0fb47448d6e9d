import { folderOf, nameOf, upwardFrom } from "../core/paths.ts";
import { escapeRegExp } from "../core/words.ts";
import type { TreeFiles } from "../git/reader.ts";
import { RUNNERS } from "./index.ts";

const TEST_FILE = /(?:^|[/._-])(?:test|spec)[._-][^/]*$/;

/**
 * The units, among those that hold tests, that a change to a test file concerns. Undefined for a helper, a fixture or
 * a setting, which may concern any.
 */
export function unitsConcerned(path: string, units: ReadonlySet<string>): string[] | undefined {
  const named = RUNNERS.map((runner) => runner.unitsConcerned?.(path, units)).filter((each) => each !== undefined);
  const concerned = [...new Set(named.length > 0 ? named.flat() : [path])].filter((unit) => units.has(unit));
  return concerned.length > 0 ? concerned : undefined;
}

/** The unit of a file that no run has reported yet, going by its name. Undefined for a helper. */
export function unitOfTestFile(path: string): string | undefined {
  const unit = RUNNERS.map((runner) => runner.unitOfTestFile?.(path)).find((each) => each !== undefined);
  return unit ?? (TEST_FILE.test(path) ? path : undefined);
}

/** Whether any tests in a source file are of a kind that Dojo crosses in place or watches for edits. */
export function mixesKnownTests(path: string, text: string): boolean {
  if (path.endsWith(".py")) return text.includes(">>> ") && !/^[ \t]*(?:async )?def test/m.test(text);
  return path.endsWith(".rs") || /^if \(import\.meta\.vitest\) \{/m.test(text);
}

/** Whether a Rust file is, or lies in, a module that is declared under `#[cfg(test)]`. */
export async function isRustTestModule(path: string, files: TreeFiles): Promise<boolean> {
  if (!path.endsWith(".rs")) return false;
  for (const module of upwardFrom(path.replace(/(?:\/mod)?\.rs$/, "")).slice(0, -1)) {
    const declaration = new RegExp(
      String.raw`#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub\S* )?mod ${escapeRegExp(nameOf(module))};`,
    );
    const parents = ["/lib.rs", "/main.rs", "/mod.rs", ".rs"].map((ending) => files.text(folderOf(module) + ending));
    if ((await Promise.all(parents)).some((text) => declaration.test(text ?? ""))) return true;
  }
  return false;
}
