import { folderOf, isWithin, nameOf } from "../core/paths.ts";

/**
 * The units, among those that hold tests, that a change to a test file concerns. A unit is a file, a Go package or the
 * root of a Rust crate. Undefined for a helper, a fixture or a setting, which may concern any.
 */
export function unitsConcerned(path: string, units: ReadonlySet<string>): string[] | undefined {
  if (/(?:^|\/)src\/.*\.rs$/.test(path)) {
    const source = path.slice(0, path.lastIndexOf("src/") + 3);
    const crates = [...units].filter((unit) => isWithin(unit, source));
    return crates.length > 0 ? crates : undefined;
  }
  const snapshotted =
    /(?:^|\/)__snapshots__\/[^/]+\.snap$/.test(path) && `${folderOf(folderOf(path))}/${nameOf(path).slice(0, -5)}`;
  const unit = snapshotted ? snapshotted.replace(/^\//, "") : path.endsWith("_test.go") ? folderOf(path) || "." : path;
  return units.has(unit) ? [unit] : undefined;
}

/** Documentation tests sit in comments, which cannot be crossed. */
export function docTestsDiffer(path: string, oldText: string, newText: string): boolean {
  const example = path.endsWith(".rs") ? /^\s*\/\/[/!] *```[\s\S]*?```/gm : /^ *>>> .*(?:\n(?! *(?:"""|'''|$)).*)*/gm;
  const now = new Set(newText.match(example));
  return /\.(?:rs|py)$/.test(path) && (oldText.match(example) ?? []).some((found) => !now.has(found));
}
