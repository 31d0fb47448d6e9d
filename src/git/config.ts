import { git, splitNul } from "./run.ts";

export type GitSetting = [name: string, value: string];

/** Git's settings as they stand in a folder, in order, so that a later one wins. */
export async function readConfig(cwd: string): Promise<GitSetting[]> {
  return splitNul(await git(["config", "-z", "--list"], { cwd })).map((line) => {
    const [name = "", ...value] = line.split("\n");
    return [name, value.length === 0 ? "true" : value.join("\n")];
  });
}
