import { CLIENT_KINDS } from "../../clients/index.ts";
import { readSettings } from "../../clients/settings/merge.ts";
import { CLIENTS, type Client } from "../../core/clients.ts";
import { readText } from "../../core/files.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Check } from "../../core/result.ts";
import { listSome } from "../../core/words.ts";
import { mainCheckoutOf, type Repository } from "../../git/repository.ts";
import type { Store } from "../../store/open.ts";
import { lastHeardFrom } from "../../store/sessions.ts";
import { changesFor, isConnected } from "./plan.ts";

export function connectedClients({ root }: Repository): Client[] {
  return CLIENTS.filter((client) => isConnected(client, root));
}

/** A guard that is off looks just like one with nothing to say, so each way in which it can be off is looked for. */
export function checkClient(client: Client, repository: Repository, store: Store): Omit<Check, "name"> {
  const { title, trustStep, obstacle } = CLIENT_KINDS[client];
  const outdated = changesFor(client, repository.root, true).map(({ path }) => path);
  if (outdated.length > 0)
    return {
      status: "problem",
      detail: `The guard may be off: ${listSome(outdated)} lacks a hook, or names another installation of Dojo or Node. Run \`dojo connect ${client}\`.`,
    };
  const causes = [repository.root, mainCheckoutOf(repository) ?? repository.root].map((root) => obstacle?.(root, read));
  if (causes.every(Boolean))
    return { status: "warning", detail: `The guard is off in ${title}: ${causes[0]}. ${trustStep}` };
  const heardAt = lastHeardFrom(store, client);
  return heardAt === null
    ? { status: "warning", detail: `${title} is connected, but has not called its hooks here yet. ${trustStep}` }
    : { status: "ok", detail: `its hooks last ran on ${new Date(heardAt).toISOString().slice(0, 10)}` };
}

/** A fault in another program's file is for that program to report. */
function read(path: string): JsonObject | undefined {
  try {
    return readSettings(path, readText(path) ?? "");
  } catch {
    return undefined;
  }
}
