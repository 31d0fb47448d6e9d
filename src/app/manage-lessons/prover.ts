import { join } from "node:path";
import type { Contest } from "../../core/contest.ts";
import { DojoError } from "../../core/errors.ts";
import type { Claim } from "../../core/lesson.ts";
import type { Actor } from "../../core/records.ts";
import type { Arm, MetricSpec, TrialResult } from "../../core/result.ts";
import { requireHead } from "../../git/refs.ts";
import { judgeCommand } from "../../guard/judge.ts";
import { disposablePlace } from "../../guard/place.ts";
import { commandsOf } from "../../lesson/claim.ts";
import { freshSeed } from "../../stats/seeds.ts";
import type { Arms } from "../../trial/arms.ts";
import { buildSpec, type SpecOptions } from "../../trial/build-spec.ts";
import { runSpecs } from "../../trial/run.ts";
import type { RunOptions } from "../../trial/spec.ts";
import { type Checkout, withCheckout } from "../../workspace/checkout.ts";
import { realStore } from "../../workspace/workspace.ts";
import { type Consent, requirePerson } from "./actor.ts";
import { proveAppliedLessons } from "./applied.ts";
import type { Proving } from "./proving.ts";

/** How a lesson's commands are to be run, and for whom. */
export interface ProvingOptions extends RunOptions {
  by: Actor;
  sandbox: boolean;
  reset?: string;
  timeoutMs?: number;
  consent: Consent;
  /** A person chose the test command, though an agent proposes the lesson. */
  checkIsPersons?: boolean;
}

export type ContestCommands = Pick<Claim, "avoid" | "prefer" | "check" | "given" | "folder" | "chaos">;

/** Runs a lesson's trials on today's checkout. */
export class LessonProver {
  readonly #guarded = new Set<string>();

  static use<T>(options: ProvingOptions, use: (prover: LessonProver) => Promise<T>): Promise<T> {
    if (!options.sandbox) requirePerson(options.by, "run a lesson's commands outside the sandbox");
    if (options.sandbox && options.reset !== undefined) {
      const hint = "Add --no-sandbox to reach real state, or use --given to prepare the reality.";
      throw new DojoError("usage", "--reset is for state outside the sandbox.", hint);
    }
    return withCheckout(options.cwd, async (checkout) => {
      await proveAppliedLessons(realStore(checkout), checkout.repository.root);
      return use(new LessonProver(checkout, options));
    });
  }

  private constructor(
    readonly checkout: Checkout,
    readonly options: ProvingOptions,
  ) {}

  /** Its commands are about to be run a dozen times. */
  guard(claim: Claim): Promise<void> {
    const { reset } = this.options;
    return this.#guardLines([...commandsOf(claim), ...(reset ? [reset] : [])], claim.folder);
  }

  async #guardLines(lines: readonly string[], folder: string): Promise<void> {
    const { by, consent } = this.options;
    const { root } = this.checkout.repository;
    for (const line of lines) {
      const key = `${folder}\0${line}`;
      if (this.#guarded.has(key)) continue;
      const { decision, reason } = await judgeCommand(line, disposablePlace(join(root, folder), root));
      const mayAsk = decision === "ask" && by.kind === "person";
      const mayRun =
        decision === "allow" || (mayAsk && (await consent("Run it a dozen times?", { command: line, guard: reason })));
      if (!mayRun) {
        const hint = "Nothing was run. Make the lesson of a harmless command.";
        throw new DojoError("guarded", `The guard stopped \`${line}\`: ${reason}`, hint);
      }
      this.#guarded.add(key);
    }
  }

  contest(
    { avoid, prefer, check, given, folder, chaos }: ContestCommands,
    repeat?: number,
    metric?: MetricSpec,
    code?: Arm,
  ): Promise<TrialResult> {
    const contest: Contest = { avoid, check, given, reset: this.options.reset ?? null };
    const arms = {
      baseline: { ...(code ?? this.arm("")), label: avoid === null ? "doing nothing" : "avoid" },
      candidate: { ...(code ?? this.arm("")), label: "prefer" },
      diff: { files: [], folders: [] },
    };
    return this.trial(arms, { command: prefer ?? "", folder, contest, chaos, repeat, metric });
  }

  /** The ways in which a claim of commands is run. */
  runsOf(claim: ContestCommands): Pick<Proving, "run" | "runOn"> {
    return {
      run: (repeat) => this.contest(claim, repeat),
      runOn: (code) => this.contest(claim, undefined, undefined, code),
    };
  }

  async trial(arms: Arms, specOptions: Partial<SpecOptions>): Promise<TrialResult> {
    const { checkout, options } = this;
    const { sandbox, timeoutMs } = options;
    const spec = await buildSpec(checkout, arms, {
      seed: freshSeed(),
      rivals: 1,
      foundTests: [],
      sandbox,
      timeoutMs,
      ...specOptions,
    });
    await this.#guardLines(spec.fixtures?.lines ?? [], "");
    return runSpecs({ ...checkout, startedAt: new Date() }, [spec], options);
  }

  arm(label: string, tree = this.checkout.snapshot.tree): Arms["baseline"] {
    return { label, tree, commit: requireHead(this.checkout.repository) };
  }
}
