import { buildSample, DEMO_LESSON, teachSample } from "../../app/demo.ts";
import { runTrial } from "../../app/run-trial.ts";
import { lessonLabel } from "../../core/lesson.ts";
import { EXIT_CODES } from "../../core/result.ts";
import { renderProvenance } from "../../report/provenance.ts";
import { renderTrial } from "../../report/trial.ts";
import { commandLine, quote } from "../../shell/quote.ts";
import { demoOutputFor } from "../demo-output.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";
import { withProgress } from "../trial-command.ts";

export async function run(flags: Flags): Promise<number> {
  if (flags.choice("topic", ["chaos"])) return (await import("./demo-chaos.ts")).run(flags);
  const { paint, tell, typed } = demoOutputFor(flags);
  const cwd = await buildSample(["split-bill/before", "tenant-locks"], "split-bill/after");

  tell(
    "A sample project loses a cent when it splits a bill. An uncommitted patch claims to fix that, and adds a test.",
    typed("dojo trial"),
  );
  const result = await withProgress(flags, (options) => runTrial({ ...options, cwd }));
  const { insight, ...claim } = DEMO_LESSON;
  const options = Object.entries(claim).map(([name, text]) => commandLine([`--${name}`, ...[text].flat()]));
  tell(
    renderTrial(result, paint, []),
    "Its migration fails too, and a flag is said to cure that. Once a trial agrees, every later agent can know it.",
    typed([`dojo lesson add ${quote(insight)}`, ...options].join(" \\\n    ")),
  );
  const taught = await withProgress(flags, (options) => teachSample({ ...options, cwd }));
  print(flags, { ...result, repository: cwd, ...taught }, () =>
    [
      `${typed(`dojo why ${lessonLabel(taught.lesson.id)}`)}\n${renderProvenance(taught.lesson, paint, false)}`,
      `${typed("dojo context --write && cat .hardknock/context.md")}\n${taught.context.trimEnd()}`,
      `To look around: cd ${quote(cwd)} && dojo log`,
    ].join("\n\n"),
  );
  return EXIT_CODES[result.verdict];
}
