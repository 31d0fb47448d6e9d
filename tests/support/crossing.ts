import { join } from "node:path";
import { onTestFinished } from "vitest";
import { cross } from "../../src/crossing/cross.ts";
import { inspectChanges } from "../../src/crossing/inspect-changes.ts";
import { testPaths } from "../../src/crossing/test-paths.ts";
import { ObjectStore } from "../../src/git/object-store.ts";
import { filesOf, ObjectReader } from "../../src/git/reader.ts";
import { diffTrees } from "../../src/git/trees.ts";
import { resolveCommand } from "../../src/runners/resolve-command.ts";
import { makeRepo } from "./repo.ts";

/** Commits `before`, applies `patch`, and crosses the two without running anything. */
export async function crossed(before, patch, command = "node --test") {
  const repo = makeRepo(before).commit(patch);
  const { root, outside } = repo;
  const [baseline, candidate] = repo.sh("git rev-parse HEAD^^{tree} HEAD^{tree}").split("\n");
  const objectStore = new ObjectStore({ root, commonDir: join(root, ".git") }, join(outside, "objects"));
  const reader = new ObjectReader(objectStore);
  onTestFinished(() => reader.close());
  const { files: changes } = await diffTrees(objectStore, baseline, candidate);
  const resolved = await resolveCommand(command, "", filesOf(reader, baseline));
  const crossing = await cross({ objectStore, reader, baseline, candidate, changes, resolved, testPaths: testPaths() });
  const facts = await inspectChanges({
    ...crossing,
    reader,
    changes,
    resolved,
    patterns: [],
    candidate: { cwd: root },
  });
  const text = (cell, path) => filesOf(reader, crossing.cells[cell]).text(path);
  return { ...crossing, ...facts, unsplitFiles: [...facts.unsplitFiles], text };
}
