import { join } from "node:path";
import { shortDigest } from "../core/digest.ts";
import { listFolder } from "../core/files.ts";
import type { Repository } from "../git/repository.ts";
import { type Role, readSlotState, Slot } from "./slot.ts";

export const INSTALLS = "installs";

/** Linked worktrees share a pool, so a new one starts warm. */
export function poolOf(cache: string, repository: Repository): string {
  return join(cache, shortDigest(repository.commonDir));
}

export function slotsIn(pool: string): string[] {
  return listFolder(pool)
    .filter((name) => name !== INSTALLS)
    .map((name) => join(pool, name));
}

/** Takes the free slot that last had this role, since its files and build cache are the nearest. */
export function claimSlot(pool: string, role: Role): Slot {
  const ranked = slotsIn(pool)
    .map((dir) => ({ dir, state: readSlotState(dir) }))
    .filter(({ state }) => state?.role === role && !state.kept)
    .sort((a, b) => (b.state?.usedAt ?? 0) - (a.state?.usedAt ?? 0));
  for (const { dir } of ranked) {
    const slot = Slot.tryLock(dir);
    if (slot?.state.busy) slot.discard();
    else if (slot?.state.kept) slot.unlock();
    else if (slot) return claim(slot, role);
  }
  return claim(Slot.create(pool), role);
}

function claim(slot: Slot, role: Role): Slot {
  slot.update({ busy: true, role });
  return slot;
}
