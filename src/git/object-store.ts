import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { remove } from "../core/files.ts";
import type { Lock } from "../process/lock.ts";
import { shareObjectStore } from "./object-store-lock.ts";
import type { Repository } from "./repository.ts";
import type { GitOptions } from "./run.ts";

/** Dojo's own object folder. Git calls made through it read the user's objects and write only here. */
export class ObjectStore {
  readonly repository: Repository;
  readonly home: string;
  readonly objectsDir: string;
  readonly #borrowed = new Set<string>();
  #users = 0;
  #lock: Lock | undefined;

  constructor(repository: Repository, home: string) {
    this.repository = repository;
    this.home = home;
    this.objectsDir = join(home, "objects");
    mkdirSync(this.objectsDir, { recursive: true });
    mkdirSync(join(home, "tmp"), { recursive: true });
    this.borrowFrom(repository.commonDir);
  }

  borrowFrom(gitDir: string): void {
    this.#borrowed.add(join(gitDir, "objects"));
  }

  get borrowed(): string[] {
    return [...this.#borrowed];
  }

  options(extra: Partial<GitOptions> = {}): GitOptions {
    return {
      cwd: this.repository.root,
      ...extra,
      // Git LFS finds the user's large files through the alternates, and stores new ones here.
      config: [`lfs.storage=${join(this.home, "lfs")}`, ...(extra.config ?? [])],
      env: {
        GIT_OBJECT_DIRECTORY: this.objectsDir,
        GIT_ALTERNATE_OBJECT_DIRECTORIES: this.borrowed.map(quoteAlternate).join(":"),
        ...extra.env,
      },
    };
  }

  /** Lends an unused path, and removes whatever is there afterwards. Meanwhile `dojo gc` drops no object. */
  async withScratch<T>(use: (path: string) => Promise<T>): Promise<T> {
    const path = join(this.home, "tmp", randomUUID());
    if (this.#users === 0) this.#lock = shareObjectStore(this.home);
    this.#users++;
    try {
      return await use(path);
    } finally {
      if (--this.#users === 0) this.#lock?.close();
      remove(path);
    }
  }

  /** Lends options for a scratch index that starts empty and knows no sparse patterns. */
  withIndex<T>(use: (options: GitOptions) => Promise<T>): Promise<T> {
    return this.withScratch((index) =>
      use(this.options({ env: { GIT_INDEX_FILE: index }, config: ["core.sparseCheckout=false"] })),
    );
  }
}

/** The list is separated by colons, so Git reads a quoted entry as a C string. */
function quoteAlternate(path: string): string {
  return path.includes(":") ? `"${path.replace(/["\\]/g, "\\$&")}"` : path;
}
