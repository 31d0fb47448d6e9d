import { endpointOf } from "../../agent/builtin/endpoint.ts";
import { userSettings } from "../../config/user.ts";
import { freshId } from "../../core/digest.ts";
import { DojoError } from "../../core/errors.ts";
import type { Arm } from "../../core/result.ts";
import type { SolveLimits, SolveResult, SolveSpec } from "../../core/solve.ts";
import { listSome } from "../../core/words.ts";
import { refuseIfDropped } from "../../git/dropped.ts";
import { keepObjects } from "../../git/keep.ts";
import { requireHead } from "../../git/refs.ts";
import { commitTree, diffTrees } from "../../git/trees.ts";
import { worktreeOf } from "../../git/worktrees.ts";
import { REDACTED } from "../../process/redact.ts";
import {
  type StoredSolve,
  saveSolveResult,
  solvesOfWorktree,
  solvesStartingWith,
  startSolve,
  stepsOf,
} from "../../store/solves.ts";
import { namedArm } from "../../trial/arms.ts";
import type { RunOptions } from "../../trial/spec.ts";
import { type Checkout, withCheckout } from "../../workspace/checkout.ts";
import { redactorFor, redactValues } from "../../workspace/secrets.ts";
import { sandboxesAgents } from "../agent-trial.ts";
import { applyTrial } from "../apply.ts";
import { callingAgent, requirePerson } from "../manage-lessons/actor.ts";
import { withLessons } from "../manage-lessons/browse.ts";
import { asOfNow } from "./detail.ts";
import { isRunning, withSolveLock } from "./lock.ts";
import { outcomeOf } from "./outcome.ts";
import { checkSolveSpec, runSolve } from "./run.ts";

const USUAL_LIMITS: SolveLimits = { turns: 90, tokens: 2_000_000, timeMs: 30 * 60_000 };
const USUAL_ATTEMPTS = 3;
const LONGEST_TASK = 20_000;

export interface SolveRequest extends Partial<Omit<SolveSpec, "allowance" | "folder">> {
  task: string;
  baseline?: string;
  /** From `checkSolve`, in place of `baseline`. */
  base?: Arm;
  limits?: Partial<SolveLimits>;
}

/** Returns a patch with a verdict behind it, or what was tried. The checkout changes only with `apply`. */
export async function solve(request: SolveRequest, options: RunOptions, apply = false): Promise<SolveResult> {
  const result = await withCheckout(options.cwd, async (checkout) => {
    const { started, command } = await prepare(checkout, request, options, { runsPreflight: !request.base });
    return withSolveLock(checkout.objectStore.home, started.id, () => {
      store(checkout, started);
      return runSolve(checkout, started, command, { ...options, newId: undefined });
    });
  });
  return apply ? applied(result, options.cwd) : result;
}

/** Goes on with a solve that was interrupted or that crashed. With no id, the latest of those. */
export async function resumeSolve(
  id: string | undefined,
  limits: Partial<SolveLimits>,
  options: RunOptions,
  apply = false,
): Promise<SolveResult> {
  const result = await withCheckout(options.cwd, async (checkout) => {
    const [stored, other] = id
      ? solvesStartingWith(checkout.store, id)
      : solvesOfWorktree(checkout.store, worktreeOf(checkout.repository), 100)
          .filter((each) => each.solveSpec.learns && isOpen(each) && !isRunning(checkout.objectStore.home, each.id))
          .slice(0, 1);
    if (!stored || other)
      throw new DojoError(
        "unknown_trial",
        id ? `No one solve has an id that starts with "${id}".` : "No solve is unfinished.",
        "`dojo log --solves` lists them.",
      );
    if (stored.result && !isOpen(stored))
      return { ...stored.result, notices: ["This solve had already ended, so nothing was run."] };
    const saved = stepsOf(checkout.store, stored.id).flatMap((step) => ("tree" in step ? step.tree : []));
    const trees = [...new Set([stored.solveSpec.base.tree, ...saved])];
    await refuseIfDropped(checkout.objectStore, `solve ${stored.id}`, stored.startedAt, trees);
    const { command, agent, chaos } = stored.solveSpec;
    if (JSON.stringify([command, agent, chaos]).includes(REDACTED))
      throw new DojoError(
        "no_command",
        "That solve's command held a secret, which was not stored.",
        `Start it anew. Its patch is in \`dojo show ${stored.id} --diff\`.`,
      );
    const solveSpec = { ...stored.solveSpec, allowance: { ...stored.solveSpec.allowance, ...limits } };
    if (!solveSpec.sandbox && (await sandboxesAgents(options.cwd)))
      requirePerson(callingAgent(), "go on with a solve that has no sandbox");
    const runsPreflight = stepsOf(checkout.store, stored.id).length === 0;
    const checked = await checkSolveSpec(checkout, solveSpec, options, { runsPreflight }).catch((error: unknown) => {
      // One that was stored to run in the background would otherwise pass for one that crashed.
      if (error instanceof DojoError && (error.code === "command_not_found" || error.code === "no_tests"))
        saveSolveResult(checkout.store, stored.id, {
          ...outcomeOf(checkout.store, stored, "failed"),
          reason: error.message,
        });
      throw error;
    });
    return withSolveLock(checkout.objectStore.home, stored.id, () => {
      saveSolveResult(checkout.store, stored.id, undefined);
      return runSolve(checkout, { ...stored, solveSpec }, checked, { ...options, newId: undefined });
    });
  });
  return apply ? applied(result, options.cwd) : result;
}

/** Stores a solve for `resumeSolve` to run, and returns its id. */
export function createSolve(request: SolveRequest, options: RunOptions): Promise<string> {
  return withCheckout(options.cwd, async (checkout) => {
    const { started } = await prepare(checkout, request, options, { runsPreflight: false });
    store(checkout, started);
    return started.id;
  });
}

/** Refuses now what `solve` would refuse later. Gives the files to start from, which later edits do not change. */
export function checkSolve(request: SolveRequest, options: RunOptions): Promise<Arm> {
  return withCheckout(options.cwd, async (checkout) => {
    const { started } = await prepare(checkout, request, options, { runsPreflight: !request.base });
    return started.solveSpec.base;
  });
}

async function prepare(
  checkout: Checkout,
  request: SolveRequest,
  options: RunOptions,
  checks: { runsPreflight: boolean },
): Promise<{ started: Omit<StoredSolve, "result">; command: string }> {
  const solveSpec = await solveSpecOf(checkout, request, options.cwd);
  const command = await checkSolveSpec(checkout, solveSpec, options, checks);
  return { started: { id: options.newId ?? freshId(), startedAt: new Date().toISOString(), solveSpec }, command };
}

function store(checkout: Checkout, started: Omit<StoredSolve, "result">): void {
  const solveSpec = redactValues(redactorFor(checkout.repository.root), started.solveSpec);
  startSolve(checkout.store, { ...started, solveSpec }, worktreeOf(checkout.repository));
}

/** One that an error has ended, with a patch still to be judged, can go on too. */
function isOpen({ result }: StoredSolve): boolean {
  return (
    result === undefined ||
    result.stop === "interrupted" ||
    result.proposals.some(({ outcome }) => outcome === "unjudged")
  );
}

async function solveSpecOf(
  checkout: Checkout,
  { base, baseline, limits, task: typed, ...request }: SolveRequest,
  cwd: string,
): Promise<SolveSpec> {
  const task = typed.trim();
  if (task === "" || task.length > LONGEST_TASK)
    throw new DojoError(
      "usage",
      `A task has from 1 to ${LONGEST_TASK} characters.`,
      'Say what to do: dojo solve "fix the session leak"',
    );
  if (request.sandbox === false) requirePerson(callingAgent(), "turn the sandbox off");
  const {
    model = {},
    attempts = USUAL_ATTEMPTS,
    candidates = 1,
    require = "improved",
    chaos = [],
    lessons = true,
    learns = true,
  } = request;
  const agent = agentOf(request);
  const { name, url, provider } = agent === null ? endpointOf(model, userSettings(), process.env) : model;
  return {
    ...request,
    ...{ task, agent, attempts, candidates, require, chaos, lessons, learns },
    model: { name, url, provider },
    base: base ?? (await (baseline === undefined ? workingTreeArm(checkout) : namedArm(checkout, baseline))),
    folder: checkout.repository.folder,
    allowance: { ...USUAL_LIMITS, ...limits },
    sandbox: request.sandbox ?? (await sandboxesAgents(cwd)),
  };
}

/** The outside agent that a request means, or null for the built-in proposer. */
export function agentOf({ agent, model = {} }: Pick<SolveRequest, "agent" | "model">): string | null {
  if (agent?.trim() === "") throw new DojoError("usage", "--agent is empty.", "Name a client, or give a shell line.");
  if (agent && model.name !== undefined)
    throw new DojoError(
      "usage",
      "--model is for the built-in proposer, and --agent names another.",
      "Leave one out. An agent's own model goes in its command line.",
    );
  const wantsModel = Boolean(model.name ?? model.url ?? process.env.DOJO_MODEL);
  return agent ?? (wantsModel ? undefined : userSettings().agent) ?? null;
}

/** The checkout as it is, so that a failing test that is not yet committed counts. */
async function workingTreeArm(checkout: Checkout): Promise<Arm> {
  const { snapshot, objectStore, repository } = checkout;
  if (snapshot.conflicted.length > 0)
    throw new DojoError(
      "conflict",
      `A merge or rebase is in progress, with conflicts in ${listSome(snapshot.conflicted)}.`,
      "Resolve them and `git add` the files, or abort it.",
    );
  const head = await namedArm(checkout, "HEAD");
  if (head.tree === snapshot.tree) return head;
  await keepObjects(objectStore, snapshot.tree, await diffTrees(objectStore, head.tree, snapshot.tree));
  return {
    label: "your working tree",
    tree: snapshot.tree,
    commit: await commitTree(objectStore, snapshot.tree, requireHead(repository)),
  };
}

async function applied(result: SolveResult, cwd: string): Promise<SolveResult> {
  if (!result.solved || !result.trial) return result;
  try {
    await applyTrial(cwd, result.trial.id);
    const lesson = await withLessons(cwd, (store) => asOfNow(store, result.lesson));
    return { ...result, lesson, applied: true };
  } catch (error) {
    if (!(error instanceof DojoError)) throw error;
    return { ...result, notices: [...result.notices, `${error.message} ${error.hint}`] };
  }
}
