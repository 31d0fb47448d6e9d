import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AgentReality } from "../../agent/ports.ts";
import { ToolProcess } from "../../agent/tool-process/client.ts";
import { planContext } from "../../context/plan.ts";
import { applyContext } from "../../context/write.ts";
import { DojoError } from "../../core/errors.ts";
import { remove } from "../../core/files.ts";
import { packageFile } from "../../core/package-files.ts";
import type { SolveSpec } from "../../core/solve.ts";
import { lastLines } from "../../core/words.ts";
import { diffTrees, editTree, listTree } from "../../git/trees.ts";
import type { BoundedRun } from "../../process/bounded.ts";
import { Capture } from "../../process/capture.ts";
import type { Reality } from "../../reality/reality.ts";
import { snapshotOfSlot } from "../../reality/slot-snapshot.ts";
import { buildSpec } from "../../trial/build-spec.ts";
import { withContexts } from "../../trial/context.ts";
import type { RunOptions } from "../../trial/spec.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { specOptionsOf } from "./judge.ts";

/** Stages a tree with its dependencies and `setup`. An outside agent needs the network and its own keys, so it gets no sandbox. */
export async function withAgentReality<T>(
  checkout: Checkout,
  solveSpec: SolveSpec,
  tree: string,
  options: RunOptions,
  use: (forProposer: AgentReality) => Promise<T>,
): Promise<T> {
  const { objectStore } = checkout;
  const { base, agent, sandbox, lessons } = solveSpec;
  const arms = { baseline: base, candidate: { ...base, tree }, diff: { files: [], folders: [] } };
  const spec = await buildSpec(checkout, arms, {
    ...specOptionsOf(solveSpec, 1),
    sandbox: sandbox && agent === null,
  });
  return withContexts(checkout, [spec], { ...options, forProposer: true }, async ([{ context }]) => {
    const { realityPair, redact } = context;
    const { dependencies, carried, ignored } = context.untrackedFiles;
    const reality = realityPair.realities.new;
    const setup = await realityPair.run("new", tree, {
      command: ":",
      folder: "",
      timeoutMs: spec.inputs.timeoutMs,
    });
    if (setup.setupFailed)
      throw new DojoError(
        "setup_failed",
        `\`setup\` failed:\n${lastLines(await redact(setup.output), 6)}`,
        "Mend that setting, and commit it.",
      );
    if (!lessons) {
      const { root } = reality.slot;
      const paths = (await listTree(objectStore, tree)).map(({ path }) => path);
      applyContext(root, planContext({ root, paths, lessons: [], isWithdrawn: () => true, tokens: 0 }));
    }
    const files = (): Promise<string> =>
      snapshotOfSlot(objectStore, reality.slot, [
        ...dependencies.map(({ path }) => path),
        ...carried,
        ...ignored.paths,
      ]);
    // What staging has changed is no part of the patch.
    const staged = await files();
    const snapshot = async (): Promise<string> => {
      const { files: changes } = await diffTrees(objectStore, staged, await files());
      return editTree(
        objectStore,
        tree,
        changes.map(({ path, new: entry }) => ({ path, entry })),
      );
    };
    return use({
      root: reality.slot.seenRoot,
      start: tree,
      // Ctrl-C reaches Git too.
      snapshot: () => snapshot().catch(snapshot),
      runAgent: (...args) => runAgent(reality, options, ...args),
      withToolProcess: (...args) => withToolProcess(reality, ...args),
    });
  });
}

async function runAgent(
  reality: Reality,
  { signal }: RunOptions,
  line: string,
  prompt: string,
  timeoutMs: number,
): Promise<BoundedRun> {
  const promptPath = join(reality.slot.dir, "prompt");
  writeFileSync(promptPath, `${prompt}\n`);
  const log = new Capture();
  try {
    const command = ["/bin/sh", "-c", 'cat "$1" | /bin/sh -c "$2"', "dojo", promptPath, line];
    return await reality.launchWithServices({
      command,
      folder: "",
      timeoutMs,
      prepare: () => ({ DOJO_AGENT: "solve" }),
      onOutput: (chunk) => log.add(chunk),
    });
  } catch (error) {
    if (!signal?.aborted) throw error;
    return { exitCode: null, timedOut: false, durationMs: 0, output: log.text() };
  } finally {
    remove(promptPath);
  }
}

async function withToolProcess<T>(
  reality: Reality,
  timeoutMs: number,
  use: (toolProcess: ToolProcess) => Promise<T>,
): Promise<T> {
  // A socket's path must be short.
  const line = realpathSync(mkdtempSync(join(tmpdir(), "dojo-")));
  const kit = join(reality.slot.dir, "tool-process");
  mkdirSync(kit, { recursive: true });
  copyFileSync(packageFile("dist/programs/tool-process.cjs"), join(kit, "tool-process.cjs"));
  const command = [process.execPath, join(kit, "tool-process.cjs"), join(line, "s")];
  const toolProcess = new ToolProcess(join(line, "s"), () =>
    reality.launchWithServices({
      command,
      folder: "",
      timeoutMs,
      extraPaths: { readable: [kit], writable: [line] },
      prepare: () => ({ DOJO_AGENT: "solve" }),
    }),
  );
  try {
    return await use(toolProcess);
  } finally {
    await toolProcess.close();
    remove(line);
  }
}
