import { DojoError } from "../../core/errors.ts";
import type { Attempt } from "../../core/provenance.ts";
import type { RankedResult } from "../../core/result.ts";
import { findRepository } from "../../git/repository.ts";
import { redactorFor } from "../../workspace/secrets.ts";
import { runTrial, type TrialRequest } from "../run-trial.ts";
import { whoIsCalling } from "./actor.ts";
import { addLessonFromTrial, type FromTrial } from "./add.ts";
import { claimOf, requireSound } from "./draft.ts";

/** A trial, and a lesson of it. The verdict stands even where no lesson can be made. */
export async function trialAndLesson(
  request: TrialRequest,
  draft: Omit<FromTrial, "trial">,
): Promise<RankedResult & { lesson?: Attempt }> {
  const { cwd } = request;
  const repository = await findRepository(cwd);
  // A mistyped scope should not cost a whole trial.
  await requireSound(claimOf({ ...draft, avoid: "false", prefer: "true" }, repository), redactorFor(repository.root));
  const result = await runTrial(request);
  try {
    return {
      ...result,
      lesson: await addLessonFromTrial({ ...draft, trial: result.id }, { cwd, by: await whoIsCalling(cwd) }),
    };
  } catch (error) {
    if (!(error instanceof DojoError)) throw error;
    return {
      ...result,
      notices: [
        ...result.notices,
        { code: "no-lesson", message: `No lesson was made. ${error.message} ${error.hint}` },
      ],
    };
  }
}
