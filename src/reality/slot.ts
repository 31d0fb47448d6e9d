import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Side } from "../core/cells.ts";
import { isFull } from "../core/disk.ts";
import { readText, remove, writeAtomically } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import { isWithin } from "../core/paths.ts";
import { type Lock, lockFile, tryLockFile } from "../process/lock.ts";
import type { SlotContents } from "./clean-untracked.ts";
import { plainFolderOf } from "./plain-folder.ts";

export type Role = `${"" | "sandboxed "}${Side | "proposer" | "idle"}`;

export interface SlotState {
  /** Still set after a crash. A Git process of the dead owner may then be writing here, so the slot is dropped. */
  busy: boolean;
  /** Left for the user to inspect. */
  kept: boolean;
  usedAt: number;
  /** Whose files it holds. What sandboxed code leaves in a build cache must never run outside the sandbox. */
  role?: Role;
  /** Where the reality is, once it has been given the checkout's name. */
  root?: string;
  contents?: SlotContents;
}

/** A locked folder of the pool, which holds one reality and its bookkeeping. */
export class Slot {
  readonly dir: string;
  /** The checkout's path, while runs see the reality there. */
  mountedAt: string | undefined;
  state: SlotState;
  readonly #lock: Lock;

  private constructor(dir: string, lock: Lock, state: SlotState) {
    this.dir = dir;
    this.state = state;
    this.#lock = lock;
  }

  /** Where Dojo reads and writes the reality's files. A fill may move them. */
  get root(): string {
    return this.state.root ?? join(this.dir, `dojo-${basename(this.dir)}`);
  }

  /** The path at which a run sees the reality. A fill may change it. */
  get seenRoot(): string {
    return this.mountedAt ?? this.root;
  }

  /** A folder of the slot's on the same disk as the reality. */
  get home(): string {
    return isWithin(this.root, this.dir) ? this.dir : (plainFolderOf(this.dir) ?? this.dir);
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
    if (isFull(this.dir) || isFull(this.home)) this.discard();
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
      for (const folder of [plainFolderOf(this.dir), this.dir]) if (folder !== undefined) remove(folder);
    } catch {
      // With no state it is never claimed again, and a later sweep removes the rest.
    }
  }
}

export function readSlotState(dir: string): SlotState | undefined {
  return parseObject(readText(join(dir, "state.json"))) as SlotState | undefined;
}
