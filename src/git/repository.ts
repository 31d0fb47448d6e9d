import { DojoError } from "../core/errors.ts";
import { folderOf } from "../core/paths.ts";
import { complaintOf, tryGit } from "./run.ts";

export interface Repository {
  root: string;
  gitDir: string;
  /** Shared by linked worktrees. */
  commonDir: string;
  objectFormat: string;
  /** Where the user stands, from the root. */
  folder: string;
  /** Undefined before the first commit. */
  head: string | undefined;
}

const QUERIES = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format", "--show-prefix"];
export const OLDEST_GIT = "2.31";

export async function findRepository(cwd: string): Promise<Repository> {
  const result = await tryGit(["rev-parse", "--path-format=absolute", ...QUERIES, "--verify", "-q", "HEAD"], { cwd });
  if (result.exitCode === undefined) {
    throw new DojoError("unsupported", "Git could not be started.", `Install Git ${OLDEST_GIT} or later.`);
  }
  if (result.exitCode > 1) {
    throw new DojoError(
      "no_repository",
      `${cwd} is not in a usable Git checkout: ${complaintOf(result)}.`,
      result.stderr.includes("safe.directory")
        ? "If you trust it, add it to Git's `safe.directory` setting."
        : "Change to your project's checkout, or run `dojo demo` to try a sample.",
    );
  }
  const lines = result.stdout.toString().split("\n");
  const [root = "", gitDir = "", commonDir = "", objectFormat = "", prefix = "", head] = lines;
  if (root.startsWith("--")) {
    throw new DojoError("unsupported", "This Git is too old.", `Install Git ${OLDEST_GIT} or later.`);
  }
  if (lines.length > QUERIES.length + 2) {
    throw new DojoError("unsupported", "The checkout's path holds a line break.", "Move it to a path without one.");
  }
  return { root, gitDir, commonDir, objectFormat, folder: folderOf(prefix), head: head || undefined };
}

/** The main checkout, when this one is a linked worktree of it. */
export function mainCheckoutOf({ gitDir, commonDir }: Repository): string | undefined {
  return gitDir !== commonDir && commonDir.endsWith("/.git") ? folderOf(commonDir) : undefined;
}
