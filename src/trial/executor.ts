import { statSync } from "node:fs";
import { join } from "node:path";
import type { Side } from "../core/cells.ts";
import { needsInjector } from "../core/chaos.ts";
import { fileOfTest, PROBES, testId } from "../core/evidence.ts";
import { packageFile } from "../core/package-files.ts";
import { type Command, WALL_TIME } from "../core/result.ts";
import { escapeRegExp } from "../core/words.ts";
import type { Redact } from "../process/redact.ts";
import type { Launch, RealityRun } from "../reality/reality.ts";
import { OutputScanner } from "../runners/output-scanner.ts";
import { ProbeFiles } from "../runners/probe-files.ts";
import type { TestRecord } from "../runners/probes/channel.ts";
import { identify, readRecords, type TestResults } from "../runners/records.ts";
import type { RealityPair } from "./reality-pair.ts";
import type { TrialSpec } from "./spec.ts";

export interface Execution {
  side: Side;
  tree: string;
  /** Test files to narrow the run to. */
  only?: readonly string[];
  timeoutMs: number;
  pairSeed: number;
  /** In place of the trial's own, at the root unless `folder` is given. */
  command?: Command;
  folder?: string;
  /** Held-out checks run with no faults. */
  calm?: boolean;
  /** Only the fixtures' probes are wanted. */
  probesOnly?: boolean;
  /** No test's result is collected. */
  byExitCode?: boolean;
  /** Outside paths that a sandbox shows to this run alone. */
  reveals?: readonly string[];
  /** Called with the reality's root, after `setup` and before the command. */
  before?(root: string): void;
}

export interface Executed extends TestResults {
  run: RealityRun;
  metric: number | undefined;
  /** How often each fault fired. */
  fired?: number[];
}

/** Runs the command on a tree and collects each test's result. */
export class Executor {
  /** The files seen to hold tests. A narrowed run skips these and no others. */
  readonly units = new Set<string>();
  readonly #kits: Record<Side, ProbeFiles>;

  constructor(
    private readonly trial: TrialSpec,
    private readonly realityPair: RealityPair,
    private readonly checkoutRoot: string,
    private readonly redact: Redact,
  ) {
    const setsNodeOptions = trial.resolved.lines.some((line) => line.includes("NODE_OPTIONS"));
    const kitFor = (side: Side): ProbeFiles =>
      new ProbeFiles(packageFile("dist/probes"), join(realityPair.realities[side].slot.dir, "probes"), setsNodeOptions);
    this.#kits = { old: kitFor("old"), new: kitFor("new") };
  }

  async execute(execution: Execution): Promise<Executed> {
    const { side, tree, only, timeoutMs, pairSeed, command, folder = "", byExitCode, reveals = [], before } = execution;
    const { question, settings } = this.trial;
    const kit = this.#kits[side];
    const { slot } = this.realityPair.realities[side];
    const { root } = slot;
    const absolute = (files: Iterable<string>): string[] => [...files].map((file) => join(root, file));
    const metric = question.metric?.name === WALL_TIME ? undefined : question.metric?.name;
    let sieve = new OutputScanner(metric);
    let startedAtMs = 0;
    const launch = {
      command: command ?? question.command,
      folder: command === undefined ? question.folder : folder,
      timeoutMs,
      extraPaths: { readable: [kit.folder, ...reveals], writable: [kit.reportFolder] },
      onOutput: (chunk: Buffer) => sieve.add(chunk),
      prepare: (env: NodeJS.ProcessEnv) => {
        // The laboratory may start a run again.
        sieve = new OutputScanner(metric);
        before?.(root);
        const wanted = new Set(only);
        kit.arm(only && { only: absolute(only), skip: absolute([...this.units].filter((file) => !wanted.has(file))) });
        startedAtMs = statSync(kit.reportFolder).ctimeMs;
        const listens = this.realityPair.stage.usesProbes && settings.junit === undefined && !byExitCode;
        return { DOJO_SEED: `${pairSeed}`, ...(listens && kit.environment(env)) };
      },
    };
    const start = (each: Launch): Promise<RealityRun> => this.realityPair.run(side, tree, each);
    const chaos = execution.calm && question.chaos ? { ...question.chaos, calm: true } : question.chaos;
    const { run, fired, probes } = needsInjector(chaos)
      ? await (await import("./stages/chaos-faults.ts")).runWithFaults(
          chaos,
          slot,
          pairSeed,
          { ...launch, command: execution.probesOnly ? undefined : launch.command },
          start,
        )
      : { run: await start(launch), fired: undefined, probes: [] };
    const tapLines = sieve.tapLines();
    const records = run.setupFailed || byExitCode ? [] : await this.#recordsOf(kit, root, tapLines, startedAtMs);
    kit.clear();
    const results = identify(records, (text) => this.redact.quickly(this.fromRoot(text, side)));
    if (before === undefined) this.learnUnits(results.tests.keys());
    for (const { name, passed, message } of execution.calm ? [] : probes) {
      results.tests.set(testId(PROBES, name), passed ? "pass" : "fail");
      results.messages.set(testId(PROBES, name), message);
    }
    return { run, ...results, metric: sieve.metric, fired };
  }

  learnUnits(tests: Iterable<string>): void {
    for (const test of tests) this.units.add(fileOfTest(test));
    this.units.delete("");
  }

  /** Makes the paths in a text relative, so that it reads the same from either reality. */
  fromRoot(text: string, side: Side): string {
    const { root } = this.realityPair.realities[side].slot;
    const relative = text.replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, "").replaceAll(root, ".");
    // Under mounts a runner may reach its files by the checkout's path.
    return relative
      .replaceAll(`\n${this.checkoutRoot}/`, "\n")
      .replace(new RegExp(`^${escapeRegExp(this.checkoutRoot)}/`), "");
  }

  async #recordsOf(kit: ProbeFiles, root: string, tapLines: string[], startedAtMs: number): Promise<TestRecord[]> {
    const { junit } = this.trial.settings;
    if (junit !== undefined) return (await import("../runners/junit.ts")).junitRecords(root, junit, startedAtMs);
    const probed = readRecords(kit.reportFolder);
    return probed.length > 0 || tapLines.length === 0
      ? probed
      : (await import("../runners/tap.ts")).tapRecords(tapLines);
  }
}
