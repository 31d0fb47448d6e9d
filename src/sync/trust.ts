import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { shortDigest } from "../core/digest.ts";
import { ranOutOfSpace } from "../core/disk.ts";
import { DojoError, messageOf } from "../core/errors.ts";
import { ifPresent, readText } from "../core/files.ts";
import { expandHome, userConfigFolder } from "../core/home.ts";
import { isWithin } from "../core/paths.ts";
import type { ObjectStore } from "../git/object-store.ts";
import { mainCheckoutOf, type Repository } from "../git/repository.ts";
import { type GitOptions, git } from "../git/run.ts";
import { archivesIn, withArchives } from "./archive.ts";
import { AS_STORED, rangeOf, readHistory } from "./history.ts";
import { COMMIT_SUBJECT, idOfPath } from "./layout.ts";
import type { GitConfig } from "./remote.ts";

const BARE_KEY = /^[ \t]*(?:ssh|ecdsa|sk)-[\w@.-]+[ \t]+AAAA/;
const UNKNOWN_SIGNATURE = /bad(?:\/incompatible)? signature '-----BEGIN SSH/;

export interface Signers {
  files: string[];
  /** Changes when a key is added or withdrawn. */
  digest: string;
  /** A file that Git's settings name, but that the repository itself could change. */
  refused: string | undefined;
}

export function allowedSigners(repository: Repository, config: GitConfig): Signers {
  const { root, commonDir } = repository;
  const setting = config.get("gpg.ssh.allowedsignersfile");
  const gits = setting ? ifPresent(() => realpathSync(resolve(root, expandHome(setting)))) : undefined;
  const inCheckout = (path: string): boolean =>
    [root, mainCheckoutOf(repository) ?? root].some((checkout) => isWithin(path, checkout)) &&
    !isWithin(path, commonDir);
  const refused = gits !== undefined && inCheckout(gits) ? gits : undefined;
  const candidates = [join(userConfigFolder(), "allowed_signers"), ...(gits && !refused ? [gits] : [])];
  const files = candidates.filter((path) => readText(path) !== undefined);
  for (const file of files) requireSigners(file);
  const revoked = config.get("gpg.ssh.revocationfile");
  const texts = [...files, ...(revoked ? [resolve(root, expandHome(revoked))] : [])].map(readText);
  return { files, refused, digest: shortDigest(JSON.stringify(texts)) };
}

/** ssh-keygen passes over a line that it cannot read, so a mistake would only show as trust that never comes. */
function requireSigners(file: string): void {
  const text = readText(file) ?? "";
  if (text.includes("\0")) throw new DojoError("bad_settings", `${file} is UTF-16 or binary.`, "Save it as UTF-8.");
  const bareKey = text.split("\n").findIndex((line) => BARE_KEY.test(line));
  if (bareKey >= 0)
    throw new DojoError(
      "bad_settings",
      `${file}:${bareKey + 1}: the key has no signer before it.`,
      "Start the line with the signer's email address.",
    );
}

/**
 * The trusted signer of each record. A commit's signature covers the records that it adds, and not the earlier ones.
 * Once a purge has replaced the commit, its signature is read from an archive.
 */
export async function readRecordSigners(
  objectStore: ObjectStore,
  { files }: Signers,
  since: string | null,
  tip: string,
): Promise<Map<string, string>> {
  if (since === tip || files.length === 0) return new Map();
  const { root } = objectStore.repository;
  const current = await recordSignersIn(rangeOf(since, [tip]), files, { cwd: root, env: AS_STORED });
  const archives = archivesIn(await readHistory(root, since, tip));
  if (archives.length === 0) return current;
  const archived = await withArchives(objectStore, archives, (tips, options) =>
    // A damaged archive makes nothing trusted, and must not stop every sync.
    recordSignersIn([`^${tip}`, ...rangeOf(since, tips)], files, options).catch((error: unknown) => {
      if (error instanceof DojoError && error.code === "git_failed" && !ranOutOfSpace(error)) return [];
      throw error;
    }),
  );
  return new Map([...archived, ...current]);
}

async function recordSignersIn(range: string[], files: string[], options: GitOptions): Promise<Map<string, string>> {
  const recordSigners = new Map<string, string>();
  for (const file of files) {
    // Only an SSH key can be in that file, so no other kind of signature is checked.
    const config = [
      `gpg.ssh.allowedSignersFile=${file}`,
      "gpg.program=false",
      "gpg.x509.program=false",
      "log.showRoot=true",
    ];
    const listing = [
      "--name-only",
      "--diff-filter=AM",
      "--no-renames",
      "--no-merges",
      "--no-show-signature",
      "--no-color",
    ];
    const log = await git(["log", "--format=%x00%G?%n%GS%n%s", ...listing, ...range], { ...options, config }).catch(
      (error: unknown) => {
        if (!UNKNOWN_SIGNATURE.test(messageOf(error))) throw error;
        const hint = `Install Git 2.34 or later, or move ${file} aside to sync with no trusted signer.`;
        throw new DojoError("unsupported", "This Git cannot check the SSH signatures on the lessons.", hint);
      },
    );
    for (const commit of log.split("\0")) {
      const [validity, signer = "", subject, ...paths] = commit.split("\n");
      if (validity !== "G" || subject !== COMMIT_SUBJECT) continue;
      for (const id of paths.flatMap((path) => idOfPath(path) ?? [])) recordSigners.set(id, signer);
    }
  }
  return recordSigners;
}
