import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { realPathOf } from "../core/files.ts";
import { type Arg, textsOf } from "../shell/arg.ts";
import type { SimpleCommand } from "../shell/command.ts";
import { folderAfter } from "../shell/scope.ts";
import { tempFolderOf } from "./deletion.ts";
import { type Effect, effectsOf } from "./effects.ts";
import { isIrreplaceable } from "./irreplaceable.ts";
import type { Place } from "./place.ts";
import { looksBuilt } from "./rebuilt.ts";
import { ask, type Ruling, shown } from "./ruling.ts";
import { isFolder, reaches, statsAt, targetOf } from "./target.ts";

/** Samples, scratch copies and source code, which only share a name with secrets. */
const ORDINARY = /[.-](?:example|sample|template|dist|te?mp|[cm]?[jt]sx?|py|rb|go|rs|java|kt|php|sh|md)(?:\.env)?$/;
const MOST_COMPARED_BYTES = 1024 * 1024;

/** A file that a command replaces, and the one that takes its place, if any does. */
interface Replacement {
  file: string;
  source: string | undefined;
}

/** Replacing `.env` or its kind loses as much as deleting it. `earlier` gives the commands before this one. */
export async function judgeReplacement(
  effect: Effect,
  command: SimpleCommand,
  earlier: () => SimpleCommand[],
  place: Place,
): Promise<Ruling | undefined> {
  for (const replacement of effect.kind === "overwrite" ? replacementsOf(effect, command.folder) : []) {
    const { file, source } = replacement;
    if (!isIrreplaceable(file) || ORDINARY.test(file)) continue;
    const stats = statsAt(file);
    if (!stats?.isFile() || stats.size === 0) continue;
    if (command.facts.findLast(({ path }) => realPathOf(path) === realPathOf(file))?.exists === false) continue;
    if (keepsContent(file, source === undefined ? textWritten(command) : contentOf(source))) continue;
    if (isSavedBy(earlier(), replacement) || !(await isOnlyCopy(realPathOf(file), place))) continue;
    const name = shown(relative(place.cwd, file));
    return ask("rollback.overwrite", `This would replace all that ${name} holds, and no commit has a copy.`);
  }
  return undefined;
}

function replacementsOf({ path, source, merges }: Effect, folder: string | undefined): Replacement[] {
  const file = folderAfter(folder, path);
  const from = source && !source.unknown && targetOf({ kind: "edit", path: source, recursive: false }, folder);
  if (file === undefined) return [];
  if (!from || from.globs.length > 1) return [{ file, source: undefined }];
  if (!isFolder(from.base)) return [{ file, source: from.base }];
  // A folder or a wildcard brings several files.
  const isWild = from.globs.length > 0;
  if (isWild ? basename(file) !== basename(source.text) : !merges || !isFolder(file)) return [];
  return readdirSync(from.base)
    .filter((name) => isIrreplaceable(name) && (!isWild || reaches(from, join(from.base, name))))
    .map((name) => ({ file: join(isWild ? dirname(file) : file, name), source: join(from.base, name) }));
}

function textWritten({ name, args, input, folder }: SimpleCommand): string | undefined {
  const [only, second] = args;
  if (name === "echo") return textsOf(args).join(" ");
  if (name === "tee" || (name === "cat" && !only)) return input;
  const file = name === "cat" && only && !second ? folderAfter(folder, only) : undefined;
  return file && contentOf(file);
}

function keepsContent(file: string, written: string | undefined): boolean {
  const lines = new Set(written?.split("\n"));
  return (
    contentOf(file)
      ?.split("\n")
      .every((line) => line.trim() === "" || lines.has(line)) ?? false
  );
}

function contentOf(file: string): string | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MOST_COMPARED_BYTES ? readFileSync(file, "latin1") : undefined;
  } catch {
    return undefined;
  }
}

/** The line has copied the file first, or made the new one from it, as `sed ... .env > new && mv new .env` does. */
function isSavedBy(earlier: SimpleCommand[], { file, source }: Replacement): boolean {
  const is = (path: string | undefined, arg: Arg | undefined, { folder }: SimpleCommand): boolean => {
    const named = arg && folderAfter(folder, arg);
    return named !== undefined && path !== undefined && realPathOf(named) === realPathOf(path);
  };
  const any = (test: (effect: Effect, command: SimpleCommand) => boolean): boolean =>
    earlier.some((command) => effectsOf(command).some((effect) => test(effect, command)));
  if (any((effect, command) => command.name !== "ln" && is(file, effect.source, command))) return true;
  const isRead = earlier.some((command) =>
    [...command.args, ...command.redirects.map(({ target }) => target)].some((arg) => is(file, arg, command)),
  );
  return isRead && any((effect, command) => is(source, effect.path, command));
}

async function isOnlyCopy(file: string, place: Place): Promise<boolean> {
  const checkout = place.checkout(dirname(file));
  if (!checkout) return tempFolderOf(file, place) === undefined;
  const path = relative(checkout.root, file);
  return !checkout.isDisposable && !looksBuilt(dirname(path)) && (await checkout.isUncommitted(path));
}
