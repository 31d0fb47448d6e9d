import { splitNul } from "../git/run.ts";
import { runTool } from "../process/tool.ts";

/** The paths under `cwd` that pass `test`, from `starts`, without entering `pruned`. `find` walks faster than Node. */
export async function find(
  cwd: string,
  starts: readonly string[],
  pruned: readonly string[][],
  test: readonly string[],
): Promise<string[]> {
  if (starts.length === 0) return [];
  const prunes = pruned.flatMap((match) => [...match, "-prune", "-o"]);
  const tops = starts.map((start) => (start === "" ? "." : `./${start}`));
  const { stdout } = await runTool("find", [...tops, ...prunes, "(", ...test, ")", "-print0"], { cwd });
  return splitNul(stdout.toString()).map((path) => path.slice(2));
}

/** Matches one path exactly, or with `inside` what lies in it. */
export function atPath(path: string, inside = false): string[] {
  return ["-path", `./${escapeGlob(path)}${inside ? "/*" : ""}`];
}

export function escapeGlob(path: string): string {
  return path.replace(/[\\*?[\]]/g, "\\$&");
}
