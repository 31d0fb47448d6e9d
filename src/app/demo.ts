import { cpSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DojoError } from "../core/errors.ts";
import { readText } from "../core/files.ts";
import { packageFile } from "../core/package-files.ts";
import type { Provenance } from "../core/provenance.ts";
import { git } from "../git/run.ts";
import type { RunOptions } from "../trial/spec.ts";
import { renderContextFiles } from "./context-files.ts";
import { addLesson } from "./manage-lessons/add.ts";
import type { LessonDraft } from "./manage-lessons/draft.ts";
import { explainLesson } from "./manage-lessons/why.ts";

const IDENTITY = ["user.name=dojo", "user.email=dojo@localhost", "commit.gpgSign=false"];

export const DEMO_LESSON = {
  insight: "A plain migration fails on the locks that reports hold on tenants; --online does not need them.",
  avoid: "node scripts/migrate.mjs",
  prefer: "node scripts/migrate.mjs --online",
  check: "node scripts/check-schema.mjs",
  scope: ["db/**"],
} satisfies LessonDraft;

export interface DemoLesson {
  lesson: Provenance;
  /** The context file. */
  context: string;
}

/** Commits some fixtures to a new repository, and lays one more over them. The repository stays, to be explored. */
export async function buildSample(committed: readonly string[], uncommitted: string): Promise<string> {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "dojo-demo-")));
  for (const fixture of committed) copyFixture(fixture, cwd);
  for (const args of [
    ["init", "-q"],
    ["add", "-Af"],
    ["commit", "-qm", "Start the sample"],
  ])
    await git(args, { cwd, config: IDENTITY });
  copyFixture(uncommitted, cwd);
  return cwd;
}

function copyFixture(name: string, to: string): void {
  cpSync(packageFile(`fixtures/${name}`), to, { recursive: true });
}

/** The commands are the sample's own, so they may run where there is no sandbox. */
export async function teachSample(options: RunOptions): Promise<DemoLesson> {
  const { cwd } = options;
  const add = (sandbox: boolean) =>
    addLesson(DEMO_LESSON, { ...options, sandbox, by: { kind: "person", name: "demo" }, consent: async () => false });
  const { id } = await add(true).catch((error: unknown) => {
    if (error instanceof DojoError && error.code === "no_sandbox") return add(false);
    throw error;
  });
  await renderContextFiles(cwd, true);
  return {
    lesson: await explainLesson({ cwd, agent: undefined }, id),
    context: readText(join(cwd, ".hardknock/context.md")) ?? "",
  };
}
