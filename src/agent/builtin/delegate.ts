import { type Ending, STOP_REASONS } from "../../core/solve.ts";
import type { Assignment } from "../proposer.ts";
import type { ToolProcess } from "../tool-process/client.ts";
import type { Subtask, ToolOutput } from "./tool-context.ts";

const APPLY_MS = 60_000;

/** Has a sub-agent work in a reality of its own, which starts from the parent's files. */
export async function delegate(
  parent: Assignment,
  toolProcess: ToolProcess,
  { goal, share, keep }: Subtask,
  work: (assignment: Assignment) => Promise<Ending>,
): Promise<ToolOutput> {
  const { ports, trace, reality, budget, checkpoints } = parent;
  const earlier = new Set(trace.steps.map((step) => step.actor).filter((each) => each.startsWith(`${parent.actor}.`)));
  const [actor, from] = [`${parent.actor}.${earlier.size + 1}`, await reality.snapshot()];
  await trace.add(actor, { type: "prompt", text: goal });
  let tree = from;
  try {
    const { stop, said } = await ports.withReality(from, async (theirs) => {
      // The parent's files stand still meanwhile, so these are the ones that a crash must not lose.
      if (keep) await checkpoints.follow(theirs.snapshot);
      try {
        const ending = await work({ ...parent, actor, prompt: goal, reality: theirs, budget: budget.share(share) });
        tree = await theirs.snapshot();
        return ending;
      } finally {
        if (keep) await checkpoints.follow(async () => tree);
      }
    });
    const patch = await ports.patchBetween(from, tree);
    const [command, input] = ["git apply --whitespace=nowarn", patch.toString("base64")];
    const applied =
      keep && tree !== from ? await toolProcess.ask({ op: "run", command, input, timeoutMs: APPLY_MS }) : undefined;
    return {
      ended: STOP_REASONS[stop],
      report: said,
      patch: `${patch}`,
      changes_kept: applied?.failed === false,
      ...(applied?.failed && { error: applied.text }),
    };
  } finally {
    // After Ctrl-C no command can bring the changes over.
    if (!parent.signal.aborted) await checkpoints.follow(reality.snapshot);
  }
}
