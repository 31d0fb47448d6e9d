import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Side } from "../core/cells.ts";
import { isFull } from "../core/disk.ts";
import { readText, remove, writeAtomically } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import { type Lock, lockFile, tryLockFile } from "../process/lock.ts";
import type { SlotContents } from "./clean-untracked.ts";

export type Role = `${"" | "sandboxed "}${Side | "proposer" | "idle"}`;

export interface SlotState {
  /** Still set after a crash. A Git process of the dead owner may then be writing here, so the slot is dropped. */
  busy: boolean;
  /** Left for the user to inspect. */
  kept: boolean;
  usedAt: number;
  /** Whose files it holds. What sandboxed code leaves in a build cache must never run outside the sandbox. */
  role?: Role;
  contents?: SlotContents;
}

/** A locked folder of the pool, which holds one reality and its bookkeeping. */
export class Slot {
  readonly dir: string;
  /** Named apart from the checkout, or Docker Compose would take it for the user's own running project. */
  readonly root: string;
  state: SlotState;
  readonly #lock: Lock;

  private constructor(dir: string, lock: Lock, state: SlotState) {
    this.dir = dir;
    this.root = join(dir, `dojo-${basename(dir)}`);
    this.state = state;
    this.#lock = lock;
  }

  static create(pool: string): Slot {
    const dir = join(pool, randomBytes(4).toString("hex"));
    mkdirSync(dir, { recursive: true });
    return new Slot(dir, lockFile(join(dir, "lock")), { busy: false, kept: false, usedAt: 0 });
  }

  /** Undefined while another process holds the slot, is still making it, or has begun to remove it. */
  static tryLock(dir: string): Slot | undefined {
    if (readSlotState(dir) === undefined) return undefined;
    const lock = tryLockFile(join(dir, "lock"));
    if (lock === undefined) return undefined;
    const state = readSlotState(dir);
    if (state !== undefined) return new Slot(dir, lock, state);
    lock.close();
    return undefined;
  }

  /** Saves the state. Between a claim and its release `busy` is set, so nothing else need be saved. */
  update(change: Partial<SlotState>): void {
    this.state = { ...this.state, ...change };
    writeAtomically(join(this.dir, "state.json"), JSON.stringify(this.state));
  }

  /** Gives the slot back to the pool. One that fills the disk is dropped, which makes room again. */
  release(kept: boolean): void {
    if (isFull(this.dir)) this.discard();
    else {
      this.update({ busy: false, kept, usedAt: Date.now() });
      this.unlock();
    }
  }

  unlock(): void {
    this.#lock.close();
  }

  discard(): void {
    remove(join(this.dir, "state.json"));
    this.unlock();
    try {
      remove(this.dir);
    } catch {
      // With no state it is never claimed again, and a later sweep removes the rest.
    }
  }
}

export function readSlotState(dir: string): SlotState | undefined {
  return parseObject(readText(join(dir, "state.json"))) as SlotState | undefined;
}
