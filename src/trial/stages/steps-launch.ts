import { join } from "node:path";
import type { Launch, Reality, RealityRun } from "../../reality/reality.ts";
import { choicesFor } from "../../steps/choices.ts";
import { COMMAND_KEY, type DirectRun, directLine } from "../../steps/direct-run.ts";
import { exitCodeOfTests, failuresIn } from "../../steps/results.ts";
import { StepFiles, type StepLog, type Variables } from "../../steps/run-files.ts";
import type { Step, StepPlan } from "../../steps/step.ts";
import type { CommandLaunch } from "../run-request.ts";

export interface StepOrder {
  plan: StepPlan;
  /** Which steps run, from a clean start or with the output of the early steps in place. */
  runs(step: Step, isResumed: boolean): boolean;
  /** An earlier run of this tree, whose early steps need not run again. */
  resumes: DirectRun | undefined;
  /** Its tests are then started without the command around them. */
  isDirect: boolean;
  /** A run from a clean start hands over its environments, for later runs. */
  saves: boolean;
  /** The output of the early steps may be kept, or has been. */
  keepsOutput: boolean;
}

/** One run of a marked command. */
export class StepLaunch {
  log: StepLog = { started: [], omitted: [] };
  /** What each failed check printed, by its key in the log. */
  readonly outputs = new Map<string, string>();
  readonly environments = new Map<string, Variables>();
  /** Where the command started. */
  folder = "";
  isResumed = false;
  wroteFiles = false;
  /** As the command would have had it, unmarked. */
  exitCode: number | null = null;
  readonly #files: StepFiles;

  constructor(
    private readonly reality: Reality,
    private readonly order: StepOrder,
  ) {
    this.#files = new StepFiles(join(reality.slot.dir, "steps"), order.plan);
  }

  /** The run that it returns has the exit code of the tests alone. */
  async start(
    launch: CommandLaunch,
    start: (launch: CommandLaunch & Launch) => Promise<RealityRun>,
  ): Promise<RealityRun> {
    const [files, { plan, resumes, isDirect, runs, saves, keepsOutput }] = [this.#files, this.order];
    const direct = resumes && isDirect ? directLine(resumes) : undefined;
    // Whether the output is still there is known only once the reality has been restored.
    const line = `. "$DOJO_STEPS"; unset DOJO_STEPS; dojo_shell=$0
${saves ? `[ -z "$dojo_saved" ] || dojo_save ${COMMAND_KEY}\n` : ""}\
${direct ? `if [ -n "\${DOJO_STEP_0+set}" ]; then ${direct.line}; exit; fi\n` : ""}${plan.marked}`;
    let stopReceiving = (): void => undefined;
    try {
      const run = await start({
        ...launch,
        command: [plan.shell, "-c", line],
        keepsStepOutput: keepsOutput,
        extraPaths: {
          readable: [...launch.extraPaths.readable, files.folder],
          writable: [...launch.extraPaths.writable, files.runFolder],
        },
        prepare: (env) => {
          stopReceiving();
          this.environments.clear();
          this.folder = env.PWD ?? "";
          this.isResumed = resumes !== undefined && (!resumes.needsOutput || this.reality.kept.has("steps"));
          files.write(choicesFor(plan, (step) => runs(step, this.isResumed), saves && !this.isResumed));
          if (saves && !this.isResumed) stopReceiving = files.receive((key, variables) => this.#take(key, variables));
          return { ...launch.prepare?.(env), DOJO_STEPS: files.library, ...(this.isResumed && direct?.variables) };
        },
      });
      this.exitCode = run.exitCode;
      if (run.setupFailed) return run;
      this.log = files.readLog();
      const failures = failuresIn(this.log);
      for (const failure of failures) this.outputs.set(failure.key, files.outputOf(failure));
      if (run.exitCode !== null) this.exitCode = failures[0]?.exitCode ?? run.exitCode;
      return { ...run, exitCode: exitCodeOfTests(this.log, run.exitCode) };
    } finally {
      stopReceiving();
      files.remove();
    }
  }

  /** The first step to hand over its environment is the first test step, and it waits while the files are listed. */
  #take(key: string, variables: Variables): void {
    const isFirst = key !== COMMAND_KEY && [...this.environments.keys()].every((each) => each === COMMAND_KEY);
    if (isFirst && this.order.keepsOutput) this.wroteFiles = this.reality.kept.save("steps");
    this.environments.set(key, variables);
  }
}
