import type { ClientKind, HookEvent } from "../../clients/client.ts";
import type { Place } from "../../guard/place.ts";
import type { SessionNotes } from "../../store/sessions.ts";
import type { OpenRepositories, OpenRepository } from "./open-repositories.ts";

/** One event of one agent's session. */
export interface HookCall {
  client: string;
  kind: Pick<ClientKind, "contextFiles" | "isGlobal">;
  event: HookEvent;
  /** Unique across clients. */
  session: string;
  place: Place;
  openRepositories: OpenRepositories;
}

/** A hook call in a checkout that has a store. */
export interface HookSession extends HookCall, OpenRepository {
  notes: SessionNotes;
}
