import { cpSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TrialResult } from "../core/result.ts";
import { git } from "../git/run.ts";
import { packageFile } from "./package-files.ts";
import type { RunOptions } from "./trial/case.ts";
import { runTrial } from "./trial/run-trial.ts";

const IDENTITY = ["user.name=dojo", "user.email=dojo@localhost", "commit.gpgSign=false"];

/** Builds a sample repository with an uncommitted bug fix and trials it. The repository stays, to be explored. */
export async function runDemo(options: Omit<RunOptions, "cwd">): Promise<{ repository: string; result: TrialResult }> {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "dojo-demo-")));
  cpSync(packageFile("fixtures/split-bill/before"), cwd, { recursive: true });
  for (const args of [
    ["init", "-q"],
    ["add", "-Af"],
    ["commit", "-qm", "Split a bill evenly"],
  ]) {
    await git(args, { cwd, config: IDENTITY });
  }
  cpSync(packageFile("fixtures/split-bill/after"), cwd, { recursive: true });
  return { repository: cwd, result: await runTrial({ ...options, cwd }) };
}
