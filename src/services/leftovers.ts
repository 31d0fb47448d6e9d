import { spawn } from "node:child_process";
import { once } from "node:events";

/** No line comes if Dojo is killed. The run's processes are then given a moment to end. */
const REMOVER = 'read -r _ || sleep 1; rm -rf -- "$@"';

/** Returns a function that removes some files and folders. If Dojo is killed before it is called, they go too. */
export async function removeLater(paths: readonly string[]): Promise<() => Promise<void>> {
  const remover = spawn("/bin/sh", ["-c", REMOVER, "dojo", ...paths], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(remover, "spawn");
  const exited = once(remover, "exit");
  return async () => {
    remover.stdin.on("error", () => undefined).end("\n");
    await exited;
  };
}

/** Removes some files outside the reality once `run` is over, even after `kill -9`. */
export async function removingAfterwards<T>(paths: readonly string[], run: () => Promise<T>): Promise<T> {
  if (paths.length === 0) return run();
  const removeNow = await removeLater(paths);
  try {
    return await run();
  } finally {
    await removeNow();
  }
}
