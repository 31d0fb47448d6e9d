import { mkdirSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { CLIENT_KINDS } from "../../clients/index.ts";
import { CLIENTS, type Client } from "../../core/clients.ts";
import { DojoError } from "../../core/errors.ts";
import { ifPresent, listFolder, writeAtomically } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";
import { findRepository } from "../../git/repository.ts";
import { withWritableStore } from "../../workspace/workspace.ts";
import { keepBlank } from "./blank-settings.ts";
import { changesFor, clientsInUse, type FileChange, isConnected } from "./plan.ts";

export interface ConnectRequest {
  cwd: string;
  client: Client | undefined;
  remove: boolean;
  dryRun: boolean;
}

export interface Connection {
  client: Client;
  title: string;
  changes: Pick<FileChange, "path" | "action">[];
  /** What the user must still do. */
  trustStep: string | null;
}

/** Wires Dojo's hooks and MCP server into clients' settings, or takes them out. One unreadable file stops it all. */
export async function connectClients({ cwd, client, remove, dryRun }: ConnectRequest): Promise<Connection[]> {
  const { root } = await findRepository(cwd);
  // Settings that serve every repository are not this one's to remove unasked.
  const connected = (): Client[] => CLIENTS.filter((each) => !CLIENT_KINDS[each].isGlobal && isConnected(each, root));
  const clients = client ? [client] : remove ? connected() : clientsInUse(root);
  if (clients.length === 0 && !remove)
    throw new DojoError(
      "usage",
      "No coding agent was found on PATH or in this repository.",
      `Name one: dojo connect ${CLIENTS.join("|")}`,
    );
  const plans = clients.map((each) => ({ client: each, changes: changesFor(each, root, !remove) }));
  if (!dryRun) {
    for (const change of plans.flatMap(({ changes }) => changes)) {
      if (change.blank !== undefined || change.action === "create") keepBlank(change.real, change.blank);
      apply(change, root);
      if (remove) keepBlank(change.real, undefined);
    }
    // A store tells a client's hooks that this repository uses Dojo.
    if (!remove) await withWritableStore(cwd, async () => undefined);
  }
  return plans.map(({ client: each, changes }) => ({
    client: each,
    title: CLIENT_KINDS[each].title,
    changes: changes.map(({ path, action }) => ({ path, action })),
    trustStep: remove ? null : CLIENT_KINDS[each].trustStep,
  }));
}

function apply({ real, text }: FileChange, root: string): void {
  if (text !== undefined) {
    mkdirSync(dirname(real), { recursive: true });
    writeAtomically(
      real,
      text,
      ifPresent(() => statSync(real).mode & 0o777),
    );
    return;
  }
  rmSync(real);
  for (let folder = dirname(real); isWithin(folder, root) && listFolder(folder).length === 0; folder = dirname(folder))
    rmdirSync(folder);
}
