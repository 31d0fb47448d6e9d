import { lstatSync, mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { ifPresent, realPathOf } from "../../core/files.ts";

const LARGEST_FILE_BYTES = 8 * 1024 * 1024;

export function read(path: string): string {
  const file = inside(path);
  const stats = ifPresent(() => statSync(file));
  if (stats === undefined) throw new Error(`${path} does not exist.`);
  if (stats.isDirectory())
    return readdirSync(file, { withFileTypes: true })
      .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""))
      .join("\n");
  if (!stats.isFile() || stats.size > LARGEST_FILE_BYTES)
    throw new Error(`${path} is no plain file of up to 8 MB. Use the shell.`);
  const bytes = readFileSync(file);
  const text = bytes.toString();
  if (bytes.includes(0) || !bytes.equals(Buffer.from(text)))
    throw new Error(`${path} is not UTF-8 text. Use the shell.`);
  return text;
}

/** It reads the file back, so that success means that the disk holds the text. */
export function edit(path: string, old: string | undefined, text: string): string {
  const file = inside(path);
  if (/(?:^|\/)(?:\.git|node_modules|\.?venv)(?:\/|$)/.test(relative(".", file)))
    throw new Error(`${path} is no part of the patch, so an edit there would be lost.`);
  const exists = ifPresent(() => statSync(file)) !== undefined;
  const before = old === undefined && !exists ? undefined : read(path);
  const after = old === undefined ? withEndsOf(before ?? "", text) : replaced(before ?? "", old, text, path);
  if (after === before) throw new Error(`${path} already holds exactly that.`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, after);
  if (!readFileSync(file).equals(Buffer.from(after))) throw new Error(`${path} does not hold what was written.`);
  return `${before === undefined ? "Created" : "Changed"} ${path}.`;
}

function replaced(content: string, old: string, text: string, path: string): string {
  // In a file with both kinds of line end, the old text says which kind this part has.
  const found = [withEndsOf(content, old), old.replace(/\r?\n/g, "\r\n")].find((each) => content.includes(each)) ?? old;
  const parts = content.split(found);
  if (parts.length === 2) return parts.join(withEndsOf(found.includes("\n") ? found : content, text));
  throw new Error(
    parts.length === 1
      ? `old_text is not in ${path}. Read the file, and copy the text exactly.`
      : `old_text is in ${path} ${parts.length - 1} times. Give more of the lines around it.`,
  );
}

/** A model writes LF whatever the file has. */
function withEndsOf(sample: string, text: string): string {
  return sample.includes("\r\n") && !/(?<!\r)\n/.test(sample) ? text.replace(/\r?\n/g, "\r\n") : text;
}

/** Links are followed first, since with no sandbox nothing else keeps a write in the reality. */
function inside(path: string): string {
  const file = realPathOf(resolve(path));
  const isDangling = ifPresent(() => lstatSync(file))?.isSymbolicLink();
  if (isDangling || /^\.\.(?:\/|$)/.test(relative(realpathSync("."), file)))
    throw new Error(`${path} is outside the repository.`);
  return file;
}
