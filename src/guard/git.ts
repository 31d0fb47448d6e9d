import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { realPathOf } from "../core/files.ts";
import { type Arg, plainArg, textsOf } from "../shell/arg.ts";
import { globOf, matchesGlob } from "../shell/glob.ts";
import type { Options } from "../shell/options.ts";
import { folderAfter } from "../shell/scope.ts";
import type { Unsaved } from "./checkout-state.ts";
import type { GitCall } from "./git-call.ts";
import { judgeNested } from "./nested.ts";
import type { GuardedCheckout, Place } from "./place.ts";
import { ask, type Ruling, shown } from "./ruling.ts";
import { wholeFolder } from "./target.ts";
import { judgeLoss } from "./unsaved.ts";

/** The kinds of unsaved work that a call throws away, within some pathspecs or, with none, everywhere. */
interface Discard {
  kinds: (keyof Unsaved)[];
  paths: Arg[];
}

const TRACKED: Discard = { kinds: ["modified", "staged"], paths: [] };
const ALL_FILES: Discard["kinds"] = [...TRACKED.kinds, "untracked"];

export function judgePush({ verb, options }: GitCall): Ruling | undefined {
  if (verb !== "push" || options.has("-n")) return undefined;
  const refspecs = textsOf(options.operands);
  const forcing = ["--force", "-f", "--force-with-lease", "--mirror"].find((flag) => options.has(flag));
  const forced = forcing ?? refspecs.find((refspec) => refspec.startsWith("+"));
  if (forced) return ask("rollback.force-push", `${shown(`git push ${forced}`)} would overwrite the remote's history.`);
  const deleting = ["--delete", "-d", "--prune"].find((flag) => options.has(flag));
  const deleted = deleting ?? refspecs.find((refspec) => /^:./.test(refspec));
  return deleted
    ? ask("rollback.delete-push", `${shown(`git push ${deleted}`)} would delete refs on the remote.`)
    : undefined;
}

/** `earlier` holds the calls that come before it in the line, which may save the work first. */
export async function judgeDiscard(call: GitCall, earlier: GitCall[], place: Place): Promise<Ruling | undefined> {
  const { verb, options } = call;
  const [first, second] = options.operands;
  const removesWorktree = verb === "worktree" && first?.text === "remove";
  const dropsStash = verb === "stash" && (first?.text === "drop" || first?.text === "clear");
  const deletesBranch =
    verb === "branch" && (options.has("-D") || (options.has("-d --delete") && options.has("-f --force")));
  const discard = discardOf(call);
  if (!discard && !dropsStash && !deletesBranch) return undefined;

  const folder = removesWorktree && second ? folderAfter(call.folder, second) : call.folder;
  if (folder === undefined) {
    if (removesWorktree && !options.has("-f --force")) return undefined;
    return ask("rollback.unknown-target", `${shown(`git ${verb}`)} can lose work, and its checkout cannot be told.`);
  }
  const checkout = place.checkout(folder);
  if (!checkout || (removesWorktree && checkout.root !== realPathOf(folder))) return undefined;
  const before = earlier.filter((each) => each.folder === folder);
  if (!discard) return dropsStash ? judgeStashDrop(checkout, before) : judgeBranchDeletion(checkout, options);

  const prefix = relative(checkout.root, realPathOf(folder));
  const saved = savedBy(before, prefix === "");
  const unsaved = await checkout.unsaved();
  const paths = discard.kinds.flatMap((kind) => (saved.includes(kind) ? [] : unsaved[kind]));
  const isSelected = selectorOf(discard.paths, prefix, checkout.root);
  const loss = judgeLoss(`git ${verb}`, paths.filter(isSelected));
  if (loss || !(removesWorktree || cleansRepositories(call))) return loss;
  return judgeNested(`git ${verb}`, wholeFolder(checkout.root), place, async ({ root }) => {
    const path = relative(checkout.root, root);
    return path !== "" && (removesWorktree || (isSelected(path) && (await checkout.ignores(path))));
  });
}

/** Only a second -f lets `git clean` delete a repository. One that is not ignored counts as untracked. */
function cleansRepositories({ verb, args, options }: GitCall): boolean {
  if (verb !== "clean" || !options.has("-x -X") || !(options.has("-d") || options.operands.length > 0)) return false;
  const flags = textsOf(args).map((text) => (text.startsWith("--f") ? "f" : (/^-[dfqxX]+/.exec(text)?.[0] ?? "")));
  return /f.*f/.test(flags.join(""));
}

function discardOf({ verb, options, folder }: GitCall): Discard | undefined {
  const { operands, beforeDashes } = options;
  const isForced = options.has("-f --force --discard-changes");
  if (options.has("-p --patch")) return undefined;
  switch (verb) {
    case "reset":
      return options.has("--hard") ? TRACKED : undefined;
    case "read-tree":
      return options.has("--reset") && options.has("-u") && !options.has("-n") ? TRACKED : undefined;
    case "checkout-index":
      return isForced && !options.has("--prefix") ? { kinds: ["modified"], paths: operands } : undefined;
    case "worktree":
      if (operands[0]?.text !== "remove") return undefined;
      // Git's own check for unsaved work passes over ignored files.
      return { kinds: isForced ? [...ALL_FILES, "ignored"] : ["ignored"], paths: [] };
    case "switch":
      return isForced ? TRACKED : undefined;
    case "checkout": {
      const paths = operands.slice(beforeDashes ?? 0);
      if (isForced && paths.length < (beforeDashes === undefined ? 2 : 1)) return TRACKED;
      // A lone unknown word is far more often a branch than a path.
      if (paths.length === 0 || (beforeDashes === undefined && paths.length === 1 && paths[0]?.unknown))
        return undefined;
      // From a commit, it replaces what is staged too.
      const namesCommit =
        beforeDashes ?? (paths.length > 1 && !existsSync(resolve(folder ?? "/", paths[0]?.text ?? "")));
      return { kinds: namesCommit ? TRACKED.kinds : ["modified"], paths };
    }
    case "restore":
      if (operands.length === 0 || (options.has("-S --staged") && !options.has("-W --worktree"))) return undefined;
      return { kinds: options.has("-S --staged") ? TRACKED.kinds : ["modified"], paths: operands };
    case "rm":
      return isForced && !options.has("--cached -n") && operands.length > 0
        ? { ...TRACKED, paths: operands }
        : undefined;
    case "clean": {
      // A setting can make -f needless.
      if (options.has("-n -i --interactive")) return undefined;
      const kinds: Discard["kinds"] = options.has("-X")
        ? ["ignored"]
        : options.has("-x")
          ? ["untracked", "ignored"]
          : ["untracked"];
      const kept = options.values("-e --exclude").map(({ text }) => plainArg(`:!${text}`));
      return {
        kinds,
        paths: [...(operands.length > 0 ? operands : [plainArg(".")]), ...(options.has("-X") ? [] : kept)],
      };
    }
    default:
      return undefined;
  }
}

/** Git matches a pathspec itself, quoted or not, and its `*` crosses folders. */
function selectorOf(pathspecs: Arg[], prefix: string, root: string): (path: string) => boolean {
  const globs = pathspecs.map((pathspec) => {
    const text = pathspec.unknown ? globOf(pathspec) : pathspec.text;
    const [magic = ""] = /^:(?:\([^)]*\)|[/!^]*)/.exec(text) ?? [];
    const rest = text.slice(magic.length);
    const full = rest.startsWith("/") ? relative(root, rest) : join(/\/|top/.test(magic) ? "" : prefix, rest);
    return { glob: full.replace(/^\.?\/?$/, "*").replace(/\/$/, ""), excludes: /[!^]|exclude/.test(magic) };
  });
  const matches = (path: string, excluding: boolean): boolean =>
    globs.some(
      ({ glob, excludes }) =>
        excludes === excluding && (glob === path || matchesGlob(glob, path) || matchesGlob(`${glob}/*`, path)),
    );
  return (path) => (globs.every(({ excludes }) => excludes) || matches(path, false)) && !matches(path, true);
}

/** The state is read before the line runs, so a stash or a commit of everything has to be allowed for. */
function savedBy(calls: GitCall[], isAtRoot: boolean): Discard["kinds"] {
  let [saved, added]: [Discard["kinds"], Discard["kinds"]] = [[], []];
  for (const call of calls) {
    const { verb, options } = call;
    const paths = textsOf(options.operands).join(" ");
    if (verb === "add" && !options.has("-n -p -N --patch --intent-to-add")) {
      const isWhole = paths === "" ? options.has("-A --all -u --update") : paths === "." && isAtRoot;
      if (isWhole) added = [...added, ...(options.has("-u --update") ? TRACKED.kinds : ALL_FILES)];
    } else if (stashesAll(call)) {
      const stashed = options.has("-u --include-untracked") ? ALL_FILES : TRACKED.kinds;
      saved = options.has("-a --all") ? [...ALL_FILES, "ignored"] : [...added, ...stashed];
    } else if (verb === "stash" && /^(?:pop|apply|branch)\b/.test(paths)) saved = [];
    else if (verb === "commit" && paths === "")
      saved = [...saved, ...added, ...(options.has("-a --all") ? TRACKED.kinds : [])];
  }
  return saved;
}

function stashesAll({ verb, options }: GitCall): boolean {
  return (
    verb === "stash" &&
    /^(?:push|save.*)?$/s.test(textsOf(options.operands).join(" ")) &&
    !options.has("-p -k -S --patch --keep-index --staged")
  );
}

async function judgeStashDrop(checkout: GuardedCheckout, before: GitCall[]): Promise<Ruling | undefined> {
  const isStashedFirst =
    before.some(stashesAll) && Object.values(await checkout.unsaved()).some((paths) => paths.length > 0);
  if (!isStashedFirst && !(await checkout.hasStash())) return undefined;
  return ask("rollback.stash", "`git stash` would drop stashed work.");
}

async function judgeBranchDeletion(checkout: GuardedCheckout, options: Options): Promise<Ruling | undefined> {
  const { operands } = options;
  if (operands.length === 0 || options.has("-r --remotes")) return undefined;
  const branches = textsOf(operands);
  const isUnknown = operands.some(({ unknown, text }) => unknown || text.includes("\0"));
  if (!isUnknown && !(await checkout.hasUnmergedWork(branches))) return undefined;
  const action = shown(`git branch -D ${branches.join(" ")}`);
  return ask("rollback.branch", `${action} ${isUnknown ? "could" : "would"} lose commits that no other branch holds.`);
}
