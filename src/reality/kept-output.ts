import { join } from "node:path";
import { remove } from "../core/files.ts";
import { holdsBuildCache, rollBack, type Savepoint, takeSavepoint } from "./savepoint.ts";
import { type Shelf, shelve, unshelve } from "./shelf.ts";
import type { Slot } from "./slot.ts";

/** `setup` has ended, or the steps of the command that come before its tests have too. */
export type Moment = "setup" | "steps";

/** A search, as by `dojo reduce`, goes through many trees and returns to none. */
const MOST_CONTENTS = 8;

const LOGS = /\/\.turbo(?:\/|$)|\.log$/;

interface Kept {
  tops: readonly string[];
  /** The slot before anything ran. */
  filled: Savepoint;
  /** In the order in which they were taken. */
  savepoints: [Moment, Savepoint][];
  shelf?: Shelf;
}

/** What `setup` and a command's build steps made for each of a reality's contents, so that they run once in a trial. */
export class KeptOutput {
  readonly #byContents = new Map<string, Kept>();
  /** For the contents that the slot now holds. */
  #current: Kept | undefined;
  /** Each tier may have a folder of its own. */
  readonly #used = new Set<string>();
  #shelves = 0;

  constructor(private readonly slot: Slot) {}

  /** On the disk that holds the slot's files, so that they can be renamed into it. */
  get #folder(): string {
    return join(this.slot.home, "shelves");
  }

  /** Whether the slot, once restored, holds all that had been made at a moment. */
  has(moment: Moment): boolean {
    return this.#current?.savepoints.some(([each]) => each === moment) ?? false;
  }

  /** Comes before anything whose output is to be saved. `tops` are the folders that it can write to. */
  begin(key: string, tops: readonly string[]): void {
    if (this.#current?.savepoints.length) return;
    this.#current = { tops, filled: takeSavepoint(tops), savepoints: [] };
    this.#byContents.delete(key);
    this.#byContents.set(key, this.#current);
    for (const [oldest, { shelf }] of [...this.#byContents].slice(0, -MOST_CONTENTS)) {
      if (shelf) remove(shelf.folder);
      this.#byContents.delete(oldest);
    }
  }

  /** Returns whether anything was made since the moment before. */
  save(moment: Moment): boolean {
    if (this.#current === undefined) return false;
    const { tops, filled, savepoints } = this.#current;
    const [before, now] = [savepoints.at(-1)?.[1] ?? filled, takeSavepoint(tops)];
    if (moment === "steps") leaveOutLogs(now, before);
    savepoints.push([moment, now]);
    return [...now].some(([top, files]) =>
      [...files].some(([key, stamp]) => !stamp.startsWith("d") && before.get(top)?.get(key) !== stamp),
    );
  }

  /** Brings the slot to the latest savepoint of some contents that is wanted and intact, or else just fills it. */
  async restore(key: string, latest: Moment, fill: (isForced: boolean) => Promise<void>): Promise<void> {
    const kept = this.#byContents.get(key);
    if (kept === undefined) return fill(false);
    for (let refills = 0; ; refills++) {
      if (kept === this.#current) {
        if (latest === "setup") kept.savepoints = kept.savepoints.filter(([moment]) => moment === "setup");
        const [, saved] = kept.savepoints.at(-1) ?? [];
        if (saved !== undefined && rollBack(saved)) return;
      }
      // A run may have changed only files of the tree itself, which a fill mends while the output is set aside.
      if (refills > 1) kept.savepoints = [];
      await fill(refills > 0);
      if (!this.#bringBack(kept)) return;
    }
  }

  /** Comes before each fill. Output that a run has changed is given up. */
  setAside(): void {
    const kept = this.#current;
    this.#current = undefined;
    if (kept === undefined) return;
    // A killed trial may have left its own.
    if (!this.#used.has(this.#folder)) remove(this.#folder);
    this.#used.add(this.#folder);
    for (let last = kept.savepoints.at(-1); last !== undefined; last = kept.savepoints.at(-1)) {
      // Such a cache stays for the next tree, which then builds over it.
      if (!holdsBuildCache(last[1]))
        kept.shelf = attempt(() => shelve(kept.filled, last[1], join(this.#folder, `${this.#shelves++}`)));
      if (kept.shelf !== undefined) return;
      kept.savepoints.pop();
    }
  }

  discard(): void {
    for (const folder of this.#used) remove(folder);
  }

  #bringBack(kept: Kept): boolean {
    const { shelf, tops, savepoints } = kept;
    const [, last] = savepoints.at(-1) ?? [];
    kept.shelf = undefined;
    if (shelf === undefined || last === undefined) return false;
    kept.filled = takeSavepoint(tops);
    unshelve(shelf);
    // The fill has given many files new stamps. An earlier savepoint holds good if the last one only added to it.
    const now = takeSavepoint(tops);
    kept.savepoints = savepoints.flatMap(([moment, saved]): Kept["savepoints"] => {
      const added = addedSince(saved, last);
      return added === undefined ? [] : [[moment, without(now, added)]];
    });
    this.#current = kept;
    return true;
  }
}

/** Turbo and `tee` go on writing these while the tests run, so they count as what the tests left. */
function leaveOutLogs(saved: Savepoint, before: Savepoint): void {
  for (const [top, files] of saved) {
    for (const key of [...files.keys()].filter((each) => LOGS.test(each))) {
      const stamp = before.get(top)?.get(key);
      if (stamp !== undefined) files.set(key, stamp);
      else if (/^f/.test(files.get(key) ?? "") || !key.endsWith(".log")) files.delete(key);
    }
  }
}

/** Absolute paths. Undefined if anything was changed or removed. */
function addedSince(earlier: Savepoint, later: Savepoint): Set<string> | undefined {
  const added = new Set<string>();
  for (const [top, files] of later) {
    const before = earlier.get(top) ?? new Map<string, string>();
    if ([...before].some(([key, stamp]) => files.get(key) !== stamp)) return undefined;
    for (const key of files.keys()) if (!before.has(key)) added.add(top + key);
  }
  return added;
}

function without(saved: Savepoint, paths: ReadonlySet<string>): Savepoint {
  return new Map([...saved].map(([top, files]) => [top, new Map([...files].filter(([key]) => !paths.has(top + key)))]));
}

/** A folder without write permission cannot be moved. Its maker then simply runs again. */
function attempt(move: () => Shelf | undefined): Shelf | undefined {
  try {
    return move();
  } catch {
    return undefined;
  }
}
