import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { existingPartOf, realPathOf } from "../core/files.ts";
import { homeFolder } from "../core/home-folder.ts";
import { isWithin } from "../core/paths.ts";
import type { Unsaved } from "./checkout-state.ts";

/** Where a command would run. Its folders are absolute, with links resolved. */
export interface Place {
  cwd: string;
  home: string;
  tempFolders: string[];
  env: Record<string, string | undefined>;
  /** An agent gave the command, so what is reserved for a person is denied. */
  forAgent: boolean;
  /** The checkout that holds a folder. Asking for it runs no Git. */
  checkout(folder: string): GuardedCheckout | undefined;
}

export interface GuardedCheckout {
  root: string;
  /** It stands for a throwaway worktree. */
  isDisposable?: boolean;
  /** Its repository lies elsewhere, as that of a linked worktree or a submodule does. */
  isLinked(): boolean;
  unsaved(): Promise<Unsaved>;
  /** Whether a file, by its path from the root, is ignored, untracked or modified. */
  isUncommitted(path: string): Promise<boolean>;
  ignores(path: string): Promise<boolean>;
  /** The history that would go with its folder, in words. Undefined if there is none. */
  unsharedHistory(): Promise<string | undefined>;
  hasStash(): Promise<boolean>;
  /** Each as `alias.NAME=MEANING`. */
  aliases(): Promise<string[]>;
  /** Whether deleting these branches leaves a commit that no other branch or tag reaches. */
  hasUnmergedWork(branches: string[]): Promise<boolean>;
}

export interface PlaceOptions {
  forAgent?: boolean;
  /** The command's environment, if it is not this process's. */
  env?: Place["env"];
}

/** A place reads each checkout's state once, so make a new one for each line. */
export function placeOf(cwd: string, { forAgent = false, env = process.env }: PlaceOptions = {}): Place {
  const checkouts = new Map<string, GuardedCheckout>();
  return {
    cwd: realPathOf(resolve(cwd)),
    home: realPathOf(resolve(env.HOME || homeFolder())),
    tempFolders: [...new Set([env.TMPDIR || "/tmp", "/tmp", "/var/tmp", "/dev/shm"])].map((folder) =>
      realPathOf(resolve(folder)),
    ),
    env,
    forAgent,
    checkout(folder) {
      const root = rootAbove(realPathOf(existingPartOf(folder)));
      if (root === undefined) return undefined;
      if (!checkouts.has(root)) checkouts.set(root, checkoutAt(root));
      return checkouts.get(root);
    },
  };
}

/** For a command in a throwaway worktree at `root`, where nothing is unsaved. */
export function disposablePlace(cwd: string, root: string, options: PlaceOptions = {}): Place {
  const place = placeOf(cwd, options);
  const disposable: GuardedCheckout = {
    ...checkoutAt(realPathOf(resolve(root))),
    isDisposable: true,
    unsaved: async () => ({ staged: [], modified: [], untracked: [], ignored: [] }),
    hasStash: async () => false,
    hasUnmergedWork: async () => false,
  };
  return {
    ...place,
    checkout: (folder) => (isWithin(realPathOf(folder), disposable.root) ? disposable : place.checkout(folder)),
  };
}

function rootAbove(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === "/" ? undefined : rootAbove(dirname(folder));
}

/** Git and the code that starts it take longer to load than most rulings take, so they wait until a rule asks. */
function checkoutAt(root: string): GuardedCheckout {
  const state = () => import("./checkout-state.ts");
  let unsaved: Promise<Unsaved> | undefined;
  let aliases: Promise<string[]> | undefined;
  const isLinked = (): boolean => !existsSync(join(root, ".git/HEAD"));
  return {
    root,
    isLinked,
    isUncommitted: async (path) => (await state()).isUncommitted(root, path),
    ignores: async (path) => (await state()).ignores(root, path),
    unsharedHistory: async () => (await state()).readUnsharedHistory(root, isLinked()),
    unsaved() {
      unsaved ??= state().then(({ readUnsaved }) => readUnsaved(root));
      return unsaved;
    },
    aliases() {
      aliases ??= state().then(({ readAliases }) => readAliases(root));
      return aliases;
    },
    hasStash: async () => (await state()).hasStash(root),
    hasUnmergedWork: async (branches) => (await state()).hasUnmergedWork(root, branches),
  };
}
