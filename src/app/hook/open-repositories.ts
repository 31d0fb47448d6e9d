import { accessSync, constants, existsSync, mkdirSync } from "node:fs";
import { commonDirOf, homeOf } from "../../git/locate.ts";
import type { Place } from "../../guard/place.ts";
import { openExistingStore, openStore, type Store, storePath } from "../../store/open.ts";

/** An agent is waiting, and a hook can do without the store. */
const PATIENCE_MS = 250;

/** The checkout where an agent is at work. */
export interface OpenRepository {
  root: string;
  store: Store;
}

/** Opens stores for as long as it lives. Where there is none to be had, the guard's own rules still hold. */
export class OpenRepositories {
  readonly #open = new Map<string, OpenRepository>();

  at(place: Place, folder: string, create: boolean): OpenRepository | undefined {
    return ignoringErrors(() => {
      const root = place.checkout(folder)?.root;
      if (root === undefined || this.#open.has(root)) return this.#open.get(root ?? "");
      const home = homeOf({ commonDir: commonDirOf(root) });
      if (create) mkdirSync(home, { recursive: true });
      else if (!existsSync(storePath(home))) return undefined;
      // In an agent's own sandbox the store can only be read, which is enough for reflexes.
      const store = isWritable(home) ? openStore(storePath(home), PATIENCE_MS) : openExistingStore(home);
      return this.#open.set(root, { root, store }).get(root);
    });
  }

  close(): void {
    for (const { store } of this.#open.values()) store.close();
    this.#open.clear();
  }
}

function isWritable(folder: string): boolean {
  return ignoringErrors(() => accessSync(folder, constants.W_OK) ?? true) === true;
}

/** A fault of Dojo's must never stop an agent. */
export function ignoringErrors<T>(work: () => T): T | undefined {
  const ignore = (error: unknown): undefined => {
    if (process.env.DOJO_DEBUG) console.error(error);
  };
  try {
    const result = work();
    return result instanceof Promise ? (result.catch(ignore) as T) : result;
  } catch (error) {
    return ignore(error);
  }
}
