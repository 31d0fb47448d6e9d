import { trialPatch, viewTrial } from "../../app/history.ts";
import { solveDetail, solvePatch } from "../../app/solve/detail.ts";
import { renderRuns, renderStored, renderUnfinished } from "../../report/history.ts";
import { renderMarkdown } from "../../report/markdown.ts";
import { type Paint, renderDiff } from "../../report/paint.ts";
import { renderSolve, renderSteps } from "../../report/solve.ts";
import type { Flags } from "../flags.ts";
import { print, wantsExactPatch } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  const parts = { logs: flags.isOn("logs"), diff: flags.isOn("diff") };
  if (parts.diff && !parts.logs && flags.format() === "text" && wantsExactPatch(flags)) {
    const id = flags.text("id");
    process.stdout.write((await solvePatch(process.cwd(), id)) ?? (await trialPatch(process.cwd(), id)));
    return 0;
  }
  const detail = await solveDetail(process.cwd(), flags.text("id"), parts.diff);
  if (detail) {
    print(flags, detail, ({ diff, steps }, paint) =>
      diff === undefined ? renderSolve(detail, paint, renderSteps(steps, paint, parts.logs)) : patchText(diff, paint),
    );
    return 0;
  }
  const { trial, runs, diff } = await viewTrial(process.cwd(), flags.text("id"), parts);
  const { id, startedAt, question, result } = trial;
  print(flags, { ...(result ?? { id, startedAt, verdict: null, ...question }), runs, diff }, (_, paint) => {
    if (result && flags.format() === "markdown") return renderMarkdown(result);
    if (runs === undefined && diff === undefined)
      return result ? renderStored(result, paint) : renderUnfinished(question, paint);
    return [runs && renderRuns(runs, question.contest, paint), diff && patchText(diff, paint)]
      .filter(Boolean)
      .join("\n\n");
  });
  return 0;
}

function patchText(diff: string, paint: Paint): string {
  return renderDiff(diff, paint).replace(/\n$/, "");
}
