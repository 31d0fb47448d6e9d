import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { endpointOf, KEY_VARIABLES, OWN_KEY_VARIABLE } from "../../agent/builtin/endpoint.ts";
import { runSolveLoop } from "../../agent/loop.ts";
import { outsideProposer } from "../../agent/outside-proposer.ts";
import type { Ports } from "../../agent/ports.ts";
import type { Proposer } from "../../agent/proposer.ts";
import { Trace } from "../../agent/trace.ts";
import { userSettings } from "../../config/user.ts";
import { DojoError, messageOf } from "../../core/errors.ts";
import type { SolveResult, SolveSpec, Step } from "../../core/solve.ts";
import { gitBytes } from "../../git/run.ts";
import { commandLine } from "../../shell/quote.ts";
import { type StoredSolve, saveSolveResult, stepsOf } from "../../store/solves.ts";
import { buildSpec } from "../../trial/build-spec.ts";
import { withContexts } from "../../trial/context.ts";
import type { RunOptions } from "../../trial/spec.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { redactorFor, redactValues } from "../../workspace/secrets.ts";
import { OpenRepositories } from "../hook/open-repositories.ts";
import { afterWin, rememberedFailures } from "./after-win.ts";
import { withAgentReality } from "./agent-reality.ts";
import { judgeTrees, specOptionsOf } from "./judge.ts";
import { lessonSourceOf } from "./lesson-source.ts";
import { outcomeOf } from "./outcome.ts";
import { preflightSolve } from "./preflight.ts";

/** Finds out, before any token is spent, whether a proposer can be had and a patch could be judged. Gives the test command. */
export async function checkSolveSpec(
  checkout: Checkout,
  solveSpec: SolveSpec,
  options: RunOptions,
  { runsPreflight }: { runsPreflight: boolean },
): Promise<string> {
  const { base, agent, model } = solveSpec;
  if (agent === null) endpointOf(model, userSettings(), process.env);
  const spec = await buildSpec(
    checkout,
    { baseline: base, candidate: base, diff: { files: [], folders: [] } },
    specOptionsOf(solveSpec, 1),
  );
  if (solveSpec.sandbox || runsPreflight)
    await withContexts(checkout, [spec], options, async ([prepared]) => {
      if (runsPreflight) await preflightSolve(solveSpec, prepared);
    });
  return commandLine(spec.inputs.command);
}

/** Runs a stored solve from wherever its trace ends, and saves its result. */
export async function runSolve(
  checkout: Checkout,
  solve: Omit<StoredSolve, "result">,
  command: string,
  given: RunOptions,
): Promise<SolveResult> {
  const { id, solveSpec } = solve;
  const { store, objectStore, repository } = checkout;
  const signal = given.signal ?? new AbortController().signal;
  // Each proposer and each of its processes listens.
  setMaxListeners(0, signal);
  const redact = redactorFor(repository.root);
  const stored = { ...solve, solveSpec: redactValues(redact, solveSpec) };
  const onStep = (step: Step): void => given.onProgress?.({ activity: describeStep(step) });
  const trace = new Trace(store, id, redact, onStep);
  const [openRepositories, inTurn] = [new OpenRepositories(), pLimit(1)];
  const lessonSource = lessonSourceOf(checkout, solveSpec, id, openRepositories);
  const options = { ...given, budgetMs: undefined };
  const ports: Ports = {
    lessonSource,
    withReality: (tree, use) => withAgentReality(checkout, solveSpec, tree, options, use),
    // Trials that overlap could share a port or a database.
    judge: (trees, tried, until = signal) =>
      inTurn(() => judgeTrees(checkout, solveSpec, { ...options, signal: until }, trees, tried)),
    patchBetween: (from, to) => gitBytes(["diff-tree", "-p", "--binary", from, to], objectStore.options()),
  };
  const { task, chaos, require, learns } = solveSpec;
  const brief = { task, command, chaos, require, lessons: await lessonSource.lessonsFor(task) };
  const remembered = learns ? await rememberedFailures(checkout, stored) : [];

  const result = await withProposer(solveSpec, async (proposer) => {
    const stop = await runSolveLoop({ solveSpec, brief, remembered, proposer, trace, ports, signal }).catch(
      async (error: unknown) => {
        if (signal.aborted || (error instanceof DojoError && error.code === "interrupted"))
          return "interrupted" as const;
        await trace.add("", { type: "error", message: messageOf(error) });
        saveSolveResult(store, id, {
          ...outcomeOf(store, stored, "failed"),
          reason: await redact(messageOf(error)),
        });
        throw error;
      },
    );
    const outcome = outcomeOf(store, stored, stop);
    saveSolveResult(store, id, outcome);
    const winner = outcome.proposals.find(({ trial }) => trial === outcome.trial?.id);
    if (!outcome.solved || !learns || !winner || !outcome.trial) return outcome;
    return { ...outcome, ...(await afterWin(checkout, id, stored.solveSpec, winner, outcome.trial, options)) };
  }).finally(() => openRepositories.close());

  if (wantsTraces(process.env)) {
    const { exportTrace } = await import("../../agent/otlp.ts");
    await exportTrace(result, stepsOf(store, id), solveSpec.model).catch((error: unknown) =>
      result.notices.push(`The trace was not exported: ${messageOf(error)}`),
    );
  }
  saveSolveResult(store, id, result);
  return result;
}

function wantsTraces(env: NodeJS.ProcessEnv): boolean {
  const isOff = env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_TRACES_EXPORTER === "none";
  return !isOff && Boolean(env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT);
}

async function withProposer<T>(
  { agent, model: choice, base }: SolveSpec,
  use: (proposer: Proposer) => Promise<T>,
): Promise<T> {
  if (agent !== null) return withoutVariables([OWN_KEY_VARIABLE], () => use(outsideProposer(agent)));
  const settings = userSettings();
  const [{ Model }, { builtInProposer }] = await Promise.all([
    import("../../agent/builtin/model.ts"),
    import("../../agent/builtin/proposer.ts"),
  ]);
  const model = new Model(endpointOf(choice, settings, process.env));
  const { key = "" } = model.endpoint;
  const copies = Object.keys(process.env).filter((name) => key.length >= 8 && process.env[name]?.includes(key));
  return withoutVariables([...KEY_VARIABLES, ...copies], () =>
    use(builtInProposer(model, settings, base.tree)),
  ).finally(() => model.close());
}

/** Every reality starts from this process's environment, sandboxed or not. So a process runs one solve at a time. */
async function withoutVariables<T>(names: readonly string[], work: () => Promise<T>): Promise<T> {
  const withheld = Object.entries(process.env).filter(([name]) => names.includes(name));
  for (const [name] of withheld) delete process.env[name];
  try {
    return await work();
  } finally {
    Object.assign(process.env, Object.fromEntries(withheld));
  }
}

function describeStep(step: Step): string {
  const doing =
    step.type === "model"
      ? step.calls.map(({ name }) => name.replace(/\W/g, "").slice(0, 30)).join(", ")
      : step.type === "error"
        ? "waiting for the model"
        : "";
  return `proposal ${step.actor}: ${doing || "working"}`;
}
