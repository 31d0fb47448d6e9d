import { mkdirSync } from "node:fs";
import { homeOf } from "../git/locate.ts";
import { findRepository, type Repository } from "../git/repository.ts";
import { openStore, storePath } from "../store/open.ts";

const POLL_MS = 400;

/** Calls back whenever any process has written to the store, until it is closed. */
export async function watchStore(
  cwd: string,
  onChange: () => void,
): Promise<{ repository: Repository; close(): void }> {
  const repository = await findRepository(cwd);
  mkdirSync(homeOf(repository), { recursive: true });
  const store = openStore(storePath(homeOf(repository)));
  const version = (): unknown => store.pragma("data_version", { simple: true });
  let seen = version();
  const timer = setInterval(() => {
    if (version() === seen) return;
    seen = version();
    onChange();
  }, POLL_MS);
  return {
    repository,
    close() {
      clearInterval(timer);
      store.close();
    },
  };
}
