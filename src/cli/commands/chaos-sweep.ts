import { runSweep } from "../../app/run-sweep.ts";
import { describeBreak, isSettled } from "../../core/chaos.ts";
import { drawSweep } from "../../report/sweep.ts";
import { type Row, renderRows } from "../../report/trial.ts";
import { commandLine } from "../../shell/quote.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";
import { trialRequestOf, withProgress } from "../trial-command.ts";

export async function run(flags: Flags): Promise<number> {
  const request = { ...trialRequestOf(flags), chaos: [...flags.all("fixture"), ...flags.all("chaos")] };
  const sweep = await withProgress(flags, (options) => runSweep({ ...options, ...request }));
  const { baseline, candidate, unit, compared, fixtures, seed } = sweep;
  const trial = [
    ...["baseline", "candidate"].flatMap((name) => flags.all(name).flatMap((each) => [`--${name}`, each])),
    ...fixtures.flatMap((each) => ["--chaos", each]),
    ...(request.sandbox ? ["--sandbox"] : []),
    ...(request.command === undefined ? [] : ["--", request.command].flat()),
  ];
  const rows: Row[] = [
    ["compared", `${compared.baseline} -> ${compared.candidate}, seed ${seed}`],
    ["next", `dojo trial ${commandLine(trial)}, for a verdict`],
  ];
  print(flags, sweep, (_, paint) =>
    [
      `baseline ${describeBreak(baseline, unit)}, candidate ${describeBreak(candidate, unit)}`,
      ...[drawSweep(sweep, paint), renderRows(rows, paint)].map((lines) => lines.map((line) => `  ${line}`).join("\n")),
    ].join("\n\n"),
  );
  return [baseline, candidate].every(isSettled) ? 0 : 3;
}
