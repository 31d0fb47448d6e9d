import { type Cell, sourceOf } from "../../core/cells.ts";
import { type Observation, WHOLE_COMMAND } from "../../core/evidence.ts";
import type { Redact } from "../../process/redact.ts";
import { OVERLAY_COMPLAINT } from "../../reality/mounts.ts";
import { addRun } from "../../store/runs.ts";
import type { RunOrder } from "../../trial/conduct.ts";
import type { Case } from "./case.ts";
import type { Checkout } from "./checkout.ts";
import type { Laboratory } from "./laboratory.ts";
import { observe } from "./observe.ts";

/** Carries out the planner's orders, and stores each run as it ends. */
export class Runner {
  /** The redacted log of each tree's latest failure, with paths from the root. */
  readonly failures = new Map<string, string>();

  constructor(
    private readonly trialId: string,
    private readonly checkout: Checkout,
    private readonly trial: Case,
    private readonly laboratory: Laboratory,
    private readonly redact: Redact,
  ) {}

  async run({ cell, pair, pairSeed, timeoutMs }: RunOrder): Promise<Observation> {
    const { command, cells } = this.trial.question;
    const run = await this.laboratory.run(cell, command, { timeoutMs, variables: { DOJO_SEED: `${pairSeed}` } });
    const log = await this.redact(run.output);
    const observation = await observe(run, log, this.trial, this.checkout.reader);
    const passed = passes(observation);
    addRun(this.checkout.store, this.trialId, { ...run, pair, pairSeed, cell, passed, log });
    const { root } = this.laboratory.realities[sourceOf(cell)].slot;
    if (!passed) this.failures.set(cells[cell], log.replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, ""));
    return observation;
  }

  /**
   * Mounts can make a sound command fail. A failure that both sides share, or that names an overlay's complaint, is
   * tried without them; if it goes away, the trial starts again in the portable tier.
   */
  async acceptTier(runs: ReadonlyMap<Cell, Observation>, order: Omit<RunOrder, "cell">): Promise<boolean> {
    const { laboratory } = this;
    const { cells } = this.trial.question;
    const failed = [...runs].filter(([, run]) => !passes(run)).map(([cell]) => cell);
    const shared = (["old/new", "new/new"] as const).every((cell) =>
      failed.some((each) => cells[each] === cells[cell]),
    );
    const complaining = failed.find((cell) => OVERLAY_COMPLAINT.test(this.failures.get(cells[cell]) ?? ""));
    const suspect = complaining ?? (shared ? "new/new" : undefined);
    if (laboratory.isolation === "portable" || suspect === undefined) return true;

    laboratory.isolation = "portable";
    if (complaining === undefined && !passes(await this.run({ ...order, cell: suspect }))) {
      // The candidate may fail by its own fault while mounts hide that the baseline is sound.
      if (cells["old/new"] === cells[suspect] || !passes(await this.run({ ...order, cell: "old/new" }))) {
        laboratory.isolation = "mounted";
        return true;
      }
    }
    const message =
      'The command failed under mounts, so the trial used the portable tier. Set `isolation = "portable"` to start there.';
    laboratory.notices.push({ code: "portable-fallback", message });
    return false;
  }
}

export function passes({ tests }: Observation): boolean {
  return tests.get(WHOLE_COMMAND) === "pass";
}
