import { lstatSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../core/files.ts";
import type { Notice } from "../core/result.ts";
import { count, listSome } from "../core/words.ts";
import { commitsBeyond, defaultBranch } from "../git/refs.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { Arms } from "./arms.ts";

const MEGABYTE = 1_000_000;
const LARGE_FILE_BYTES = 10 * MEGABYTE;

/** What the user may not expect of the two trees that were chosen. */
export async function snapshotNotices(checkout: Checkout, arms: Arms): Promise<Notice[]> {
  return [...(await uncoveredCommits(checkout, arms)), ...largeFiles(checkout)];
}

async function uncoveredCommits({ repository }: Checkout, { baseline }: Arms): Promise<Notice[]> {
  if (baseline.commit !== repository.head) return [];
  const branch = await defaultBranch(repository);
  const commits = branch === undefined ? 0 : await commitsBeyond(repository, branch, baseline.commit);
  if (commits === 0) return [];
  const message = `This trial does not cover the ${count(commits, "commit")} that HEAD has beyond ${branch}. To cover them, give --baseline "$(git merge-base HEAD ${branch})".`;
  return [{ code: "commits-not-covered", message }];
}

function largeFiles({ repository, snapshot }: Checkout): Notice[] {
  const large = snapshot.untracked.flatMap((path) => {
    const bytes = ifPresent(() => lstatSync(join(repository.root, path)))?.size ?? 0;
    return bytes > LARGE_FILE_BYTES ? `${path} (${Math.round(bytes / MEGABYTE)} MB)` : [];
  });
  if (large.length === 0) return [];
  const message = `The snapshot had to store large untracked files: ${listSome(large)}. Ignore them in Git to leave them out; \`dojo gc --older-than\` frees the space.`;
  return [{ code: "large-file", message }];
}
