import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPathOf } from "../core/files.ts";
import type { SimpleCommand } from "../shell/command.ts";
import { Options } from "../shell/options.ts";
import { folderAfter } from "../shell/scope.ts";
import { effectsOf } from "./effects.ts";
import { isDryRun, matchPhrase, readingsOf } from "./phrase.ts";
import type { Place } from "./place.ts";
import { ask, type Ruling, shown } from "./ruling.ts";
import { isFolder, takesAll, targetOf } from "./target.ts";

const MODULES = "node_modules";
/** These start by deleting what `node_modules` holds, and follow a link to do so. */
const EMPTYING = [
  "npm ci|clean-install|ic|install-clean|install-ci-test|cit !-h",
  "pnpm install|i|ci !-h|-g|--global|--lockfile-only",
];
const FOLDER_OPTIONS = "--prefix -C --dir";

/** Worktrees often share one `node_modules` by a link, so that emptying it in one breaks the other. */
export function judgeLinkedModules(
  command: SimpleCommand,
  earlier: () => SimpleCommand[],
  place: Place,
): Ruling | undefined {
  const link = emptiedByInstall(command) ?? emptiedByDeletion(command);
  if (link === undefined) return undefined;
  const real = destinationOf(link, earlier());
  const [own, other] = [dirname(link), dirname(real)].map((folder) => place.checkout(folder));
  if (!other || other === own || own?.isDisposable || !isFolder(real) || readdirSync(real).length === 0)
    return undefined;
  return ask(
    "rollback.linked-modules",
    `${shown(command.name)} would empty ${shown(real)} in another checkout, since \`${MODULES}\` is a link to it.`,
  );
}

function emptiedByInstall(command: SimpleCommand): string | undefined {
  if (command.name !== "npm" && command.name !== "pnpm") return undefined;
  const [words] = readingsOf(command);
  if (!words || isDryRun(words) || !EMPTYING.some((phrase) => matchPhrase(phrase, words))) return undefined;
  const named = new Options(command.args, FOLDER_OPTIONS).value(FOLDER_OPTIONS);
  const start = named ? folderAfter(command.folder, named) : command.folder;
  for (let folder = start; folder !== undefined && folder !== "/"; folder = dirname(folder))
    if (existsSync(join(folder, "package.json"))) return join(folder, MODULES);
  return undefined;
}

/** `rm -rf node_modules` takes only the link. With a slash after the name, it follows it. */
function emptiedByDeletion(command: SimpleCommand): string | undefined {
  for (const effect of effectsOf(command)) {
    const [, typed] = (effect.kind === "delete" && /^((?:.*\/)?node_modules)\/\**$/.exec(effect.path.text)) || [];
    const target = typed === undefined ? undefined : targetOf(effect, command.folder);
    if (typed && target && takesAll(target))
      return folderAfter(command.folder, { ...effect.path, text: typed, glob: false });
  }
  return undefined;
}

/** Where the path leads once the earlier commands have removed or made a link there. */
function destinationOf(link: string, earlier: SimpleCommand[]): string {
  let real = realPathOf(link);
  for (const command of earlier) {
    for (const { kind, path, source } of effectsOf(command)) {
      if (folderAfter(command.folder, path) !== link) continue;
      const linked = command.name === "ln" && source ? folderAfter(dirname(link), source) : undefined;
      if (kind === "delete" || kind === "move") real = link;
      else if (linked !== undefined && basename(linked) === MODULES) real = realPathOf(linked);
    }
  }
  return real;
}
