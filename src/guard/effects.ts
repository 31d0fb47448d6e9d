import { nameOf } from "../core/paths.ts";
import { type Arg, joinArgs, plainArg, sliceArg } from "../shell/arg.ts";
import type { SimpleCommand } from "../shell/command.ts";
import { actionsOfFind } from "../shell/find.ts";
import { Options, spelledOut } from "../shell/options.ts";

/** What a command does to one path. `overwrite` loses the old content, and `edit` builds on it. */
export interface Effect {
  kind: "delete" | "move" | "permissions" | "overwrite" | "edit";
  path: Arg;
  /** It reaches what a folder holds. */
  recursive: boolean;
  /** What is copied, moved or linked to it. */
  source?: Arg;
  /** If the source is a folder, its files land right in this one. */
  merges?: boolean;
}

type Reader = (args: Arg[]) => Effect[];

const PROGRAMS: Record<string, Reader> = {
  rm: onOperands("delete", "", "-r -R --recursive"),
  unlink: onOperands("delete"),
  rimraf: (args) => effects("delete", new Options(args).operands, true),
  shred: onOperands("delete", "-n -s --iterations --size"),
  find: (args) =>
    actionsOfFind(args).flatMap(({ name, found }) => (name === "-delete" ? effects("delete", found) : [])),
  rsync: synced,
  mv: (args) => [...effects("move", copied(args).sources, true), ...placed(args)],
  cp: placed,
  ln: (args) => placed(args, !new Options(args).has("-f --force")),
  install: placed,
  chmod: onOperands("permissions", "", "-R --recursive"),
  chown: onOperands("permissions", "", "-R --recursive"),
  chgrp: onOperands("permissions", "", "-R --recursive"),
  dd: (args) => args.flatMap((arg) => (arg.text.startsWith("of=") ? effects("overwrite", [sliceArg(arg, 3)]) : [])),
  tee: (args) => onOperands(new Options(args).has("-a --append") ? "edit" : "overwrite")(args),
  truncate: onOperands("overwrite", "-s --size -r --reference"),
  curl: onOption("-o --output"),
  wget: onOption("-O --output-document"),
  openssl: (args) =>
    effects(
      "overwrite",
      args.filter((_, at) => /^-(?:key)?out$/.test(args[at - 1]?.text ?? "")),
    ),
  touch: onOperands("edit", "-d -r -t"),
  mkdir: onOperands("edit", "-m"),
  rmdir: onOperands("edit"),
  patch: onOperands("edit", "-i -p"),
  sed: editedInPlace,
  perl: editedInPlace,
  sqlite3: (args) => (args.some(({ text }) => /^--?readonly$/.test(text)) ? [] : onOperands("edit")(args)),
};

export function effectsOf({ name, args, redirects }: SimpleCommand): Effect[] {
  const redirected = redirects
    .filter(({ operator, target }) => operator.includes(">") && !/^\/dev\/(?:null|std\w+)$/.test(target.text))
    .flatMap(({ operator, target }) => effects(/>>|<>/.test(operator) ? "edit" : "overwrite", [target]));
  return [...redirected, ...((Object.hasOwn(PROGRAMS, name) && PROGRAMS[name]?.(args)) || [])];
}

function effects(kind: Effect["kind"], paths: Arg[], recursive = false): Effect[] {
  return paths.filter(({ text }) => text !== "").map((path) => ({ kind, path, recursive }));
}

function onOperands(kind: Effect["kind"], valued = "", recursive = ""): Reader {
  return (args) => {
    const options = new Options(spelledOut(args, `${valued} ${recursive}`), valued);
    return effects(kind, options.operands, options.has(recursive));
  };
}

function onOption(names: string): Reader {
  return (args) => effects("overwrite", new Options(args, names).values(names));
}

function editedInPlace(args: Arg[]): Effect[] {
  const options = new Options(args, "-e -f");
  return options.has("-i --in-place") ? effects("edit", options.operands) : [];
}

function copied(args: Arg[]): { sources: Arg[]; destination: Arg | undefined } {
  const options = new Options(args, "-t --target-directory -m -o -g -S");
  const folder = options.value("-t --target-directory");
  const { operands } = options;
  return { sources: folder ? operands : operands.slice(0, -1), destination: folder ?? operands.at(-1) };
}

function placed(args: Arg[], keepsOld = false): Effect[] {
  const { sources, destination } = copied(args);
  const options = new Options(args, "-t -m -o -g -S");
  const keeps =
    keepsOld || options.has("-n --no-clobber -b --backup") || options.value("--update")?.text.startsWith("none");
  return destination ? placements(keeps ? "edit" : "overwrite", sources, destination, options.has("-T")) : [];
}

/** The destination may be a file or a folder, so both readings count. A folder's files land in it only if `merges`. */
function placements(kind: Effect["kind"], sources: Arg[], destination: Arg, merges = false): Effect[] {
  const [only] = sources.length === 1 ? sources : [];
  return [
    ...effects(kind, [destination]).map((effect) => ({ ...effect, source: only, merges })),
    ...sources.map((source) => ({
      kind,
      path: pathInside(source, destination),
      recursive: false,
      source,
      merges: true,
    })),
  ];
}

function pathInside(source: Arg, folder: Arg): Arg {
  return joinArgs([folder, plainArg(nameOf(source.text))], "/");
}

function synced(args: Arg[]): Effect[] {
  const options = new Options(args, "-e --rsh --exclude --include --exclude-from --filter -f");
  const destination = options.operands.at(-1);
  if (!destination || options.has("-n --dry-run") || /^[^/]*:/.test(destination.text)) return [];
  const sources = options.operands.slice(0, -1);
  const landings = sources.map((source) => pathInside(source, destination));
  if (args.some(({ text }) => /^--del(?:ete|$)/.test(text))) return effects("delete", landings, true);
  // A filter may well leave out the files that matter.
  const mayKeep = options.has("--ignore-existing -b --backup --exclude --exclude-from --filter -f");
  return mayKeep ? effects("edit", landings) : placements("overwrite", sources, destination);
}
