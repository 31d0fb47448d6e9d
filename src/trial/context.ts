import { join } from "node:path";
import type { Side } from "../core/cells.ts";
import { isFull, ranOutOfSpace } from "../core/disk.ts";
import { packageFile } from "../core/package-files.ts";
import type { Notice } from "../core/result.ts";
import { filesOf } from "../git/reader.ts";
import { type Redact, secretsShownIn } from "../process/redact.ts";
import { cacheFull } from "../reality/space.ts";
import {
  classifyUntracked,
  ignoredScopeFor,
  type UntrackedFiles,
  withoutEnvFiles,
} from "../reality/untracked-files.ts";
import { ProbeFiles } from "../runners/probe-files.ts";
import { commandLine } from "../shell/quote.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { alsoMasking, redactorFor } from "../workspace/secrets.ts";
import { commandScripts } from "./command-scripts.ts";
import { planFiles } from "./plan-files.ts";
import { planHead } from "./plan-head.ts";
import { planPath } from "./plan-path.ts";
import { RealityPair } from "./reality-pair.ts";
import type { RunOutcome } from "./run-request.ts";
import { servicesFor } from "./service-setup.ts";
import type { RunOptions, TrialSpec, TrialSpecs } from "./spec.ts";

/** What a trial runs with. Rival candidates share all of it but `realityPair`, `probeFiles` and `knownUnits`. */
export interface TrialContext {
  checkout: Checkout;
  options: RunOptions;
  untrackedFiles: UntrackedFiles;
  redact: Redact;
  /** What the trial has had to give up, because it made the command fail. */
  fallbacks: { withoutProbes: boolean; notices: Notice[] };
  /** The baseline's runs in the present pair, which rivals need not repeat. */
  baselineRuns: Map<string, RunOutcome>;
  realityPair: RealityPair;
  probeFiles: Record<Side, ProbeFiles>;
  /** The units seen to hold tests. A narrowed run skips these and no others. */
  knownUnits: Set<string>;
}

/** One candidate's trial, ready to run. */
export interface PreparedTrial {
  spec: TrialSpec;
  context: TrialContext;
}

export type PreparedTrials = [PreparedTrial, ...PreparedTrial[]];

/** Claims and fills a reality for each candidate and one for their baseline, and releases them afterwards. */
export async function withContexts<T>(
  checkout: Checkout,
  specs: TrialSpecs,
  options: RunOptions,
  use: (trials: PreparedTrials) => Promise<T>,
): Promise<T> {
  const { repository, snapshot, reader } = checkout;
  const isTracked = async (path: string): Promise<boolean> =>
    (await filesOf(reader, snapshot.tree).id(path)) !== undefined;
  const [first] = specs;
  const { contest, sandbox: isSandboxed } = first.inputs;
  const scope = ignoredScopeFor(contest !== undefined, Boolean(isSandboxed || options.forProposer));
  const untrackedFiles = await classifyUntracked(repository, snapshot.leftOut, isTracked, first.settings.carry, scope);
  const redact = alsoMasking(
    redactorFor(repository.root, [...untrackedFiles.carried, ...snapshot.variableFiles]),
    secretsShownIn(commandLine(first.inputs.command)),
  );
  options.onProgress?.({ activity: "preparing realities" });
  const scripts = await commandScripts(checkout, specs);
  const path = planPath(checkout, specs, untrackedFiles, scripts, options);
  const head = await planHead(checkout, specs, scripts, options);
  const files = await planFiles(checkout, specs, untrackedFiles);
  const sandbox = first.inputs.sandbox
    ? await (await import("./sandbox-setup.ts")).sandboxFor(
        checkout,
        first,
        untrackedFiles,
        await path.siblings(),
        redact,
      )
    : undefined;
  const services = await servicesFor(checkout, specs, untrackedFiles.carried, sandbox, redact);
  if (sandbox) untrackedFiles.carried = withoutEnvFiles(untrackedFiles.carried, first.committedCarry);
  const fallbacks = { withoutProbes: false, notices: [] };
  const shared = { checkout, options, untrackedFiles, redact, fallbacks, baselineRuns: new Map() };
  const pairs: RealityPair[] = [];
  try {
    const trials: PreparedTrial[] = [];
    for (const spec of specs) {
      const realityPair = new RealityPair(
        checkout,
        spec,
        untrackedFiles,
        { ...options, sandbox, services, path, head, files },
        pairs[0],
      );
      pairs.push(realityPair);
      await realityPair.prepare(untrackedFiles.dependencies, redact);
      const probeFiles = probeFilesFor(spec, realityPair);
      trials.push({ spec, context: { ...shared, realityPair, probeFiles, knownUnits: new Set() } });
    }
    return await use(trials as PreparedTrials);
  } catch (error) {
    // Releasing the realities makes room again, which would hide where it ran out.
    throw ranOutOfSpace(error) && isFull(checkout.cache) ? cacheFull(checkout.cache) : error;
  } finally {
    await services?.close();
    for (const realityPair of pairs.toReversed()) await realityPair.close();
  }
}

function probeFilesFor({ resolved }: TrialSpec, { realities }: RealityPair): Record<Side, ProbeFiles> {
  const setsNodeOptions = resolved.lines.some((line) => line.includes("NODE_OPTIONS"));
  const filesFor = (side: Side): ProbeFiles =>
    new ProbeFiles(packageFile("dist/probes"), join(realities[side].slot.dir, "probes"), setsNodeOptions);
  return { old: filesFor("old"), new: filesFor("new") };
}
