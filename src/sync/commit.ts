import { DojoError } from "../core/errors.ts";
import { complaintOf, git, tryGit } from "../git/run.ts";
import type { UnsentRecord } from "../store/remotes.ts";
import { COMMIT_SUBJECT, pathOfRecord } from "./layout.ts";
import type { Outbox } from "./outbox.ts";
import type { GitConfig } from "./remote.ts";

export interface Committer {
  root: string;
  ref: string;
  config: GitConfig;
  sign: boolean;
}

export function canSign(config: GitConfig): boolean {
  return (
    config.get("gpg.format") === "ssh" && (config.has("user.signingkey") || config.has("gpg.ssh.defaultkeycommand"))
  );
}

/** Commits the outbox on top of the remote's tip. What is only passed on gets a commit of its own, unsigned. */
export async function commitOutbox(
  committer: Committer,
  tip: string | null,
  { records, removals }: Outbox,
): Promise<string> {
  const relayed = committer.sign ? records.filter(({ source }) => source !== null) : records;
  const own = committer.sign ? records.filter(({ source }) => source === null) : [];
  const parent = relayed.length > 0 ? await commit(committer, tip, relayed, removals) : tip;
  if (own.length === 0 && parent !== null) return parent;
  return sign(committer, parent, await commit(committer, parent, own, removals));
}

/** One `fast-import` writes every blob and tree, and reads only the folders that change. */
function commit(
  { root, ref, config }: Committer,
  parent: string | null,
  records: readonly UnsentRecord[],
  removals: readonly string[],
): Promise<string> {
  return importCommits(root, ref, [
    ...commitHeader(ref, config, COMMIT_SUBJECT, parent),
    ...removals.map((id) => `D ${pathOfRecord(id)}`),
    ...records.map(({ id, text }) => `M 100644 inline ${pathOfRecord(id)}\n${data(text)}`),
  ]);
}

/** Sets `ref` to the last commit of a `fast-import` script, and returns that commit. */
export function importCommits(root: string, ref: string, script: readonly string[]): Promise<string> {
  return git(["fast-import", "--quiet", "--force", "--done", "--date-format=now"], {
    cwd: root,
    input: [`reset ${ref}`, ...script, "", "get-mark :1", "done\n"].join("\n"),
  });
}

/** With no parent, it follows the script's previous commit, if there is one. */
export function commitHeader(ref: string, config: GitConfig, subject: string, parent: string | null): string[] {
  const [name, email] = identityOf(config);
  const from = parent === null ? [] : [`from ${parent}`];
  return [`commit ${ref}`, "mark :1", `committer ${name} <${email}> now`, data(`${subject}\n`), ...from];
}

function data(text: string): string {
  return `data ${Buffer.byteLength(text)}\n${text}`;
}

async function sign({ root, ref, config }: Committer, parent: string | null, unsigned: string): Promise<string> {
  const [name, email] = identityOf(config);
  const args = ["commit-tree", "-S", "-m", COMMIT_SUBJECT, ...(parent ? ["-p", parent] : []), `${unsigned}^{tree}`];
  const result = await tryGit(args, { cwd: root, config: [`user.name=${name}`, `user.email=${email}`] });
  if (result.exitCode !== 0) {
    const hint = "Check Git's `user.signingKey` setting, or add --no-sign.";
    throw new DojoError("sync_failed", `The lessons could not be signed: ${complaintOf(result)}.`, hint);
  }
  const signed = result.stdout.toString().trim();
  await git(["update-ref", ref, signed], { cwd: root });
  return signed;
}

function identityOf(config: GitConfig): string[] {
  return [config.get("user.name") || "dojo", config.get("user.email") || "dojo@localhost"].map((part) =>
    part.replace(/[<>\n]/g, ""),
  );
}
