import { viewTrial } from "../../app/history.ts";
import { renderRuns, renderStored, renderUnfinished } from "../../report/history.ts";
import { renderMarkdown } from "../../report/markdown.ts";
import { renderDiff } from "../../report/paint.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  const parts = { logs: flags.isOn("logs"), diff: flags.isOn("diff") };
  const { trial, runs, diff } = await viewTrial(process.cwd(), flags.text("id"), parts);
  const { id, startedAt, question, result } = trial;
  print(flags, { ...(result ?? { id, startedAt, verdict: null, ...question }), runs, diff }, (_, paint) => {
    if (result && flags.format() === "markdown") return renderMarkdown(result);
    if (runs === undefined && diff === undefined)
      return result ? renderStored(result, paint) : renderUnfinished(question, paint);
    // Piped, the patch stays as Git wrote it, so that `git apply` can read it.
    const patch = diff !== undefined && process.stdout.isTTY ? renderDiff(diff, paint) : diff;
    return [runs && renderRuns(runs, question.contest, paint), patch?.replace(/\n$/, "")].filter(Boolean).join("\n\n");
  });
  return 0;
}
