import type { ObjectStore } from "../git/object-store.ts";
import type { Redact } from "../process/redact.ts";
import type { Store } from "../store/open.ts";
import type { GitConfig, Remote } from "./remote.ts";
import type { Signers } from "./trust.ts";

/** What one sync runs with. */
export interface SyncContext {
  store: Store;
  objectStore: ObjectStore;
  remote: Remote;
  config: GitConfig;
  signers: Signers;
  redact: Redact;
  /** The user sends lessons to this remote, though a dry run does not. */
  isShared: boolean;
  push: boolean;
  sign: boolean;
  /** Removes what is left in this clone of lessons that the store has erased. */
  removeTraces(purged: ReadonlySet<string>): Promise<void>;
}
