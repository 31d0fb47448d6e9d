import { shortDigest } from "../core/digest.ts";
import { DojoError } from "../core/errors.ts";
import { cleanTipOf, remoteState, saveCleanTip } from "../store/remotes.ts";
import { findRemnants, type Remnants } from "./remnants.ts";
import { rewriteWithout } from "./rewrite.ts";
import type { SyncContext } from "./sync-context.ts";
import { obeyTombstones, sendTombstones } from "./tombstones.ts";
import type { Transport } from "./transport.ts";

export interface PurgeOutcome {
  /** The purged lessons that were found in the remote's history. */
  purges: Set<string>;
  rewritten: boolean;
  /** Why the remote would not have its history rewritten. */
  refusal: string | undefined;
}

/** The part of one sync that keeps purged lessons out of the store, the remote's history and this clone. */
export class Purger {
  /** The lessons that must not be on this remote. */
  purged = new Set<string>();
  readonly #remote: number;
  #remnants: Remnants | undefined;
  /** The remote's tip, once its history is known to hold none of them. */
  #cleanTip: string | null = null;
  #leftTraces = false;

  constructor(
    private readonly context: SyncContext,
    private readonly transport: Transport,
  ) {
    this.#remote = remoteState(context.store, context.remote.key).number;
  }

  /** Acts on the tombstones that have come in. */
  obey(): void {
    const { store, remote, isShared } = this.context;
    this.purged = obeyTombstones(store, { number: this.#remote, isOwn: remote.isOwn, isShared }, () => {
      this.#leftTraces = true;
    });
  }

  /** Every sync looks, since an older Dojo or a forced push can bring a purged lesson back. */
  async inspect(tip: string | null): Promise<void> {
    const { store, objectStore } = this.context;
    if (this.purged.size === 0 || tip === null) return;
    const clean = cleanTipOf(store, this.#remote, this.#digest());
    this.#remnants = await findRemnants(objectStore, this.purged, clean, tip);
    this.#leftTraces ||= clean === null || this.#remnants !== undefined;
    for (const lesson of this.#remnants?.lessons ?? []) sendTombstones(store, this.#remote, lesson);
  }

  /** `tip` is what was inspected, or that and the commits which this sync has sent. */
  async rewrite(tip: string | null): Promise<PurgeOutcome> {
    const { objectStore, config, remote, push } = this.context;
    const outcome = { purges: this.#remnants?.lessons ?? new Set<string>(), rewritten: false, refusal: undefined };
    if (this.#remnants === undefined) this.#cleanTip = tip;
    if (this.#remnants === undefined || tip === null || !push) return outcome;
    const commit = await rewriteWithout(objectStore, config, remote.ref, { ...this.#remnants, tip });
    try {
      await this.transport.push(commit, tip);
    } catch (error) {
      if (error instanceof DojoError && error.code === "sync_failed") return { ...outcome, refusal: error.message };
      throw error;
    }
    this.#cleanTip = commit;
    return { ...outcome, rewritten: true };
  }

  /** The tip is saved last, so that a sync that is cut short leaves this work to the next. */
  async finish(): Promise<void> {
    if (this.#leftTraces) await this.context.removeTraces(this.purged);
    if (this.purged.size > 0 && this.#cleanTip !== null)
      saveCleanTip(this.context.store, this.#remote, this.#digest(), this.#cleanTip);
  }

  #digest(): string {
    return shortDigest([...this.purged].sort().join());
  }
}
