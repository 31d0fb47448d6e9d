import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import type { Side } from "../core/cells.ts";
import type { Observation } from "../core/evidence.ts";
import type { TestId } from "../core/test-id.ts";
import { escapeRegExp } from "../core/words.ts";
import type { Launch, RealityRun } from "../reality/reality.ts";
import { startFailureOf } from "../runners/output-patterns.ts";
import { OutputScanner } from "../runners/output-scanner.ts";
import type { TestRecord } from "../runners/probes/channel.ts";
import { identify, readRecords } from "../runners/records.ts";
import { isGreen } from "../verdict/test-states.ts";
import type { PreparedTrial, TrialContext } from "./context.ts";
import type { CommandLaunch, RunOutcome, RunRequest } from "./run-request.ts";

/** Runs the command in a reality, with the probes, and collects each test's result. */
export async function runCommand(trial: PreparedTrial, request: RunRequest): Promise<RunOutcome> {
  const { spec, context } = trial;
  const { side, scope } = request;
  if (scope?.units.size === 0) {
    const observation = { succeeded: true, tests: new Map(), scope, durationMs: 0, timedOut: false };
    return { observation, messages: new Map(), processes: [] };
  }
  const { run, records, metric } = await launchWithProbes(trial, request);
  const { tests, messages } = identify(records, (text) => fromRoot(context, side, text), context.redact.quickly);
  if (request.addFiles === undefined) learnUnits(context, tests.keys());
  const { exitCode, durationMs, timedOut } = run;
  const startFailure = run.setupFailed
    ? "setup-failed"
    : startFailureOf(spec.resolved, exitCode, stripVTControlCharacters(run.output), tests.size > 0);
  const succeeded = exitCode === 0 && startFailure === undefined;
  return outcomeOf(run, { succeeded, tests, scope, durationMs, timedOut, startFailure, metric }, messages);
}

export function outcomeOf(run: RealityRun, observation: Observation, messages: RunOutcome["messages"]): RunOutcome {
  return { observation, messages, processes: [{ run, passed: isGreen(observation) }] };
}

export function learnUnits({ knownUnits }: TrialContext, tests: Iterable<TestId>): void {
  for (const { unit } of tests) knownUnits.add(unit);
  knownUnits.delete("");
}

/** Makes the paths in a text relative, so that it reads the same from either reality. */
export function fromRoot({ realityPair, checkout }: TrialContext, side: Side, text: string): string {
  const { root, seenRoot } = realityPair.realities[side].slot;
  const relative = [root, seenRoot].reduce(withoutTop, text.replaceAll(`${pathToFileURL(seenRoot)}/`, ""));
  // Under mounts a runner may reach its files by the checkout's path.
  return relative.replace(new RegExp(`(^|\\n)${escapeRegExp(checkout.repository.root)}/`, "g"), "$1");
}

/** A checkout's path can be as short as /app, which is also the end of other paths. */
function withoutTop(text: string, top: string): string {
  if (!text.includes(top)) return text;
  const mention = `(?:file://|(?<=\\x1b\\[[\\d;]*m)|(?<![\\w.~-]))${escapeRegExp(top)}(?:(/)|(?![\\w-]|\\.\\w))`;
  return text.replace(new RegExp(mention, "g"), (_, slash) => (slash ? "" : "."));
}

async function launchWithProbes(
  { spec, context }: PreparedTrial,
  request: RunRequest,
): Promise<{ run: RealityRun; records: TestRecord[]; metric: number | undefined }> {
  const { side, tree, scope, command, byExitCode, withoutProbes = context.fallbacks.withoutProbes } = request;
  const { junit } = spec.settings;
  const probes = context.probeFiles[side];
  const { slot } = context.realityPair.realities[side];
  const absolute = (units: Iterable<string>): string[] => [...units].map((unit) => join(slot.seenRoot, unit));
  let scanner = new OutputScanner(request.metricName);
  let startedAtMs = 0;
  const launch: CommandLaunch = {
    command: command ?? spec.inputs.command,
    folder: command === undefined ? spec.inputs.folder : (request.folder ?? ""),
    timeoutMs: request.timeoutMs,
    extraPaths: { readable: [probes.folder, ...(request.reveals ?? [])], writable: [probes.reportFolder] },
    onOutput: (chunk) => scanner.add(chunk),
    prepare(env) {
      // A run may be started again, as when mounts are refused.
      scanner = new OutputScanner(request.metricName);
      request.addFiles?.(slot.root);
      const others = [...context.knownUnits].filter((unit) => !scope?.units.has(unit));
      const present = [...(scope?.units ?? [])].filter((unit) => existsSync(join(slot.root, unit)));
      probes.arm(scope && { only: absolute(present), skip: absolute(others) });
      startedAtMs = statSync(probes.reportFolder).ctimeMs;
      const listens = !withoutProbes && !byExitCode && junit === undefined;
      return { DOJO_SEED: `${request.pairSeed}`, ...(listens && probes.environment(env)) };
    },
  };
  const start = (each: Launch): Promise<RealityRun> => context.realityPair.run(side, tree, each, request.isolation);
  const run = await (request.wrapLaunch ? request.wrapLaunch(launch, start) : start(launch));

  const tapLines = scanner.tapLines();
  const readResults = async (): Promise<TestRecord[]> => {
    if (junit !== undefined) return (await import("../runners/junit.ts")).junitRecords(slot.root, junit, startedAtMs);
    const probed = readRecords(probes.reportFolder);
    return probed.length > 0 || tapLines.length === 0
      ? probed
      : (await import("../runners/tap.ts")).tapRecords(tapLines);
  };
  const records = run.setupFailed || byExitCode ? [] : await readResults();
  probes.clear();
  return { run, records, metric: scanner.metric };
}
