import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolResult, ServerContext } from "@modelcontextprotocol/server";
import { runAgentTrial } from "../app/agent-trial.ts";
import type { TrialRequest } from "../app/run-trial.ts";
import { freshId } from "../core/digest.ts";
import type { Progress } from "../core/result.ts";
import { findRepository } from "../git/repository.ts";
import { worktreeOf } from "../git/worktrees.ts";
import { describeProgress } from "../report/progress.ts";
import { failureReply, type JudgedCheckout, reply, trialReply } from "./replies.ts";

const PROGRESS_MS = 1000;
/** Clients give up on a call after 60 s, and cancel its trial with it. */
const LONGEST_WAIT_MS = 50_000;

/** A trial that may outlast the call that started it. */
export class RunningTrial {
  readonly id = freshId();
  judged: JudgedCheckout | undefined;
  readonly #interruption = new AbortController();
  readonly #startedAt = Date.now();
  readonly #reply: Promise<CallToolResult>;
  #progress: Progress = { activity: "starting" };

  constructor(request: TrialRequest, namesFolder: boolean) {
    const onProgress = (progress: Progress): void => {
      this.#progress = progress;
    };
    this.#reply = findRepository(request.cwd)
      .then((repository) => {
        this.judged = { root: repository.root, isGuess: !namesFolder && !worktreeOf(repository).isOnly };
        return runAgentTrial({ ...request, newId: this.id, onProgress, signal: this.#interruption.signal });
      })
      .then(
        (result) => trialReply(result, this.judged),
        (error: unknown) => failureReply(error, this.judged),
      );
  }

  cancel(): Promise<CallToolResult> {
    this.#interruption.abort();
    return this.#reply;
  }

  /** Its result, or after the wait its id to poll. */
  async await({ mcpReq }: ServerContext, waitMs: number): Promise<CallToolResult> {
    const progressToken = mcpReq._meta?.progressToken;
    let ticks = 0;
    const report = (): void => {
      if (progressToken === undefined) return;
      mcpReq
        .notify({
          method: "notifications/progress",
          params: { progressToken, progress: ++ticks, message: this.#describe() },
        })
        .catch(() => undefined);
    };
    const [timer, waiting] = [setInterval(report, PROGRESS_MS), new AbortController()];
    const signal = AbortSignal.any([waiting.signal, mcpReq.signal]);
    report();
    try {
      const wait = sleep(Math.min(waitMs, LONGEST_WAIT_MS), undefined, { signal });
      return await Promise.race([this.#reply, wait.then(() => this.#pending())]);
    } finally {
      clearInterval(timer);
      waiting.abort();
    }
  }

  #pending(): CallToolResult {
    const next = `Call hardknock_trial_status with id "${this.id}" for the verdict.`;
    return reply(`The trial is still running: ${this.#describe()}. ${next}`, {
      id: this.id,
      checkout: this.judged?.root,
      status: "running",
      verdict: null,
      progress: this.#describe(),
      next,
    });
  }

  #describe(): string {
    return describeProgress(this.#progress, Date.now() - this.#startedAt, 0);
  }
}
