import { type EvalRequest, evaluate, type TaskScore } from "../../app/solve/evaluate.ts";
import { MOST_REPEATS } from "../../config/settings.ts";
import { EXIT_CODES } from "../../core/result.ts";
import { count } from "../../core/words.ts";
import { oneLine, VERDICT_STYLES } from "../../report/paint.ts";
import { type Row, renderRows } from "../../report/trial.ts";
import { headlineOf } from "../../report/trial-text.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";
import { solveChoicesOf } from "../solve-flags.ts";
import { withProgress } from "../trial-command.ts";

export async function run(flags: Flags): Promise<number> {
  const request = {
    tasks: flags.text("tasks") ?? "",
    arms: armsOf(flags),
    repeat: flags.integer("repeat", 1, MOST_REPEATS) ?? 1,
    seed: flags.integer("seed", 0, Number.MAX_SAFE_INTEGER),
  };
  const result = await withProgress(flags, (options) => evaluate(request, options));
  const scored = ({ solved, runs, failed, tokens }: TaskScore): string =>
    `${solved} of ${runs}${failed > 0 ? ` (the agent failed in ${failed})` : ""}${tokens > 0 ? ` (${Math.round(tokens / runs).toLocaleString("en")} tokens each)` : ""}`;
  const rows: Row[] = [
    ...result.tasks.map(
      ({ name, baseline, candidate }): Row => [oneLine(name), `solved ${scored(baseline)} -> ${scored(candidate)}`],
    ),
    ["compared", `${result.baseline} -> ${result.candidate}, ${count(result.pairs, "pair")}, seed ${result.seed}`],
  ];
  print(flags, result, ({ verdict }, paint) =>
    [
      `${paint("bold", paint(VERDICT_STYLES[verdict], verdict))}  ${headlineOf(result)}`,
      "",
      ...renderRows(rows, paint).map((line) => `  ${line}`),
    ].join("\n"),
  );
  return EXIT_CODES[result.verdict];
}

/** Without lessons against with them, unless a second agent or model is named. */
function armsOf(flags: Flags): EvalRequest["arms"] {
  const choices = solveChoicesOf(flags, "time");
  const [agent, model] = [flags.text("against-agent"), flags.text("against-model")];
  if (agent === undefined && model === undefined)
    return {
      old: { label: "without lessons", choices: { ...choices, lessons: false } },
      new: { label: "with lessons", choices },
    };
  return {
    old: { label: agent ?? model ?? "", choices: { ...choices, agent, model: { ...choices.model, name: model } } },
    new: { label: choices.agent ?? choices.model?.name ?? "your usual proposer", choices },
  };
}
