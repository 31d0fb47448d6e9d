import { buildSample } from "../../app/demo.ts";
import { trialAndLesson } from "../../app/manage-lessons/trial-and-lesson.ts";
import { runTrial } from "../../app/run-trial.ts";
import { EXIT_CODES } from "../../core/result.ts";
import { renderAttempt } from "../../report/lessons.ts";
import { renderTrial } from "../../report/trial.ts";
import { quote } from "../../shell/quote.ts";
import { demoOutputFor } from "../demo-output.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";
import { withProgress } from "../trial-command.ts";

const INSIGHT = 'Release a pooled connection in `finally`: "finish" never comes when the client hangs up.';

export async function run(flags: Flags): Promise<number> {
  const { paint, tell, typed } = demoOutputFor(flags);
  const cwd = await buildSample(["pool-leak/first-draft"], "pool-leak/second-draft");
  tell(
    "A service streams orders from a pooled database connection. A second draft changes how it lets go of it.",
    typed("dojo trial"),
  );
  const plain = await withProgress(flags, (options) => runTrial({ ...options, cwd }));
  tell(
    renderTrial(plain, paint, []),
    "The unit tests cannot tell the two apart. Now let clients hang up.",
    typed(`dojo trial --chaos client-abort --lesson ${quote(INSIGHT)}`),
  );
  const result = await withProgress(flags, (options) =>
    trialAndLesson({ ...options, cwd, chaos: ["client-abort"] }, { insight: INSIGHT }),
  );
  print(flags, { ...result, plain, repository: cwd }, () =>
    [
      renderTrial(result, paint, []),
      ...(result.lesson ? [renderAttempt(result.lesson, paint)] : []),
      `To look around: cd ${quote(cwd)} && dojo show --logs`,
    ].join("\n\n"),
  );
  return EXIT_CODES[result.verdict];
}
