/** The user's home folder. Loading `node:os` would add half a millisecond to every hook, so it waits until needed. */
export function homeFolder(): string {
  return process.env.HOME || process.getBuiltinModule("node:os").homedir();
}
