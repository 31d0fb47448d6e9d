import { accessSync, constants, existsSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { diskFull, isFull, ranOutOfSpace } from "../core/disk.ts";
import { DojoError, explain, messageOf } from "../core/errors.ts";
import { remove } from "../core/files.ts";
import type { Notice } from "../core/result.ts";
import { homeOf } from "../git/locate.ts";
import { ObjectStore } from "../git/object-store.ts";
import { findRepository, mainCheckoutOf, type Repository } from "../git/repository.ts";
import { usableCache } from "../reality/cache.ts";
import { explainStoreFault } from "../store/errors.ts";
import { closeDurably, openExistingStore, openStore, type Store, storePath } from "../store/open.ts";

/** The places that a trial writes to. */
export interface Workspace {
  repository: Repository;
  objectStore: ObjectStore;
  store: Store;
  cache: string;
  recorded: boolean;
  /** Why a temp folder stands in for the store. */
  storeFault: DojoError | undefined;
  notices: Notice[];
}

/** Where the store or the cache cannot be written, as in an agent's sandbox, a temp folder stands in. */
export async function withWorkspace<T>(cwd: string, use: (workspace: Workspace) => Promise<T>): Promise<T> {
  if (process.platform === "win32") {
    throw new DojoError("unsupported", "Trials need Linux or macOS.", "On Windows, run Dojo inside WSL.");
  }
  const repository = await findRepository(cwd);
  let temporary: string | undefined;
  const standIn = (name: string): string => {
    temporary ??= realpathSync(mkdtempSync(join(tmpdir(), "dojo-")));
    return join(temporary, name);
  };
  const notices: Notice[] = [];
  let places: { objectStore: ObjectStore; store: Store };
  let storeFault: DojoError | undefined;
  try {
    places = openPlaces(repository, homeOf(repository));
  } catch (error) {
    places = openPlaces(repository, standIn("hardknock"));
    // The snapshot from which an agent started can still be read there.
    if (existsSync(join(homeOf(repository), "objects"))) places.objectStore.borrowFrom(homeOf(repository));
    storeFault = explain(error);
    const cause = error instanceof DojoError ? `${error.message} ${error.hint}` : `${messageOf(error)}.`;
    notices.push({ code: "not-recorded", message: `This trial was not recorded. ${cause}` });
  }
  try {
    const cache =
      usableCache([repository.root, mainCheckoutOf(repository) ?? repository.root], repository) ?? standIn("cache");
    return await use({ repository, ...places, cache, recorded: notices.length === 0, storeFault, notices });
  } catch (error) {
    throw locateFault(error, places.objectStore.home);
  } finally {
    closeDurably(places.store);
    if (temporary !== undefined) remove(temporary);
  }
}

/** For commands that start from an earlier trial, which a stand-in does not hold. */
export function realStore({ store, storeFault }: Workspace): Store {
  if (storeFault) throw storeFault;
  return store;
}

/** For commands whose whole point is what they store, so that no stand-in will do. */
export async function withWritableStore<T>(
  cwd: string,
  use: (opened: Pick<Workspace, "repository" | "objectStore" | "store">) => Promise<T>,
): Promise<T> {
  const repository = await findRepository(cwd);
  const places = openPlaces(repository, homeOf(repository));
  try {
    return await use({ repository, ...places });
  } catch (error) {
    throw locateFault(error, homeOf(repository));
  } finally {
    closeDurably(places.store);
  }
}

/** For commands that only look at the record. */
export async function withExistingStore<T>(
  cwd: string,
  use: (store: Store, repository: Repository) => T | Promise<T>,
): Promise<T> {
  const repository = await findRepository(cwd);
  const store = openExistingStore(homeOf(repository));
  try {
    return await use(store, repository);
  } catch (error) {
    throw locateFault(error, homeOf(repository));
  } finally {
    store.close();
  }
}

/** Git, Node and SQLite say that a write failed, but seldom where. Whatever writes outside `home` names its own place. */
function locateFault(error: unknown, home: string): unknown {
  return ranOutOfSpace(error) ? diskFull(home) : explainStoreFault(error, storePath(home));
}

function openPlaces(repository: Repository, home: string): { objectStore: ObjectStore; store: Store } {
  const objectStore = new ObjectStore(repository, home);
  if (isFull(home)) throw diskFull(home);
  for (const folder of [home, objectStore.objectsDir]) accessSync(folder, constants.W_OK);
  return { objectStore, store: openStore(storePath(home)) };
}
