import { trialLog } from "../../app/history.ts";
import { solveLog } from "../../app/solve/detail.ts";
import { renderLog, renderSolveLog } from "../../report/history.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

const DEFAULT_LIMIT = 20;

export async function run(flags: Flags): Promise<number> {
  const limit = flags.integer("limit", 1, 1_000_000) ?? DEFAULT_LIMIT;
  if (flags.isOn("solves")) print(flags, await solveLog(process.cwd(), limit), renderSolveLog);
  else print(flags, await trialLog(process.cwd(), limit), renderLog);
  return 0;
}
