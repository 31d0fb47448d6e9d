import { DojoError } from "../../core/errors.ts";
import type { Lesson, LessonStatus } from "../../core/lesson.ts";
import type { Attempt } from "../../core/provenance.ts";
import { CurrentConditions } from "../../lesson/conditions.ts";
import { findLesson } from "../../lesson/record-index.ts";
import { ofKind } from "../../lesson/status.ts";
import { recordsOf } from "../../store/records.ts";
import { requirePerson } from "./actor.ts";
import { lessonsWith } from "./browse.ts";
import { conditionsOf } from "./conditions.ts";
import { provenDiff } from "./diff.ts";
import { armsForFix } from "./patch.ts";
import { prove } from "./prove.ts";
import { LessonProver, type ProvingOptions } from "./prover.ts";
import { refuseIfWithdrawn } from "./withdrawn.ts";

/** These end the whole command. Any other fault is one lesson's own. */
const FATAL = new Set(["interrupted", "no_sandbox", "needs_person", "store", "bad_settings"]);

export function verifyLesson(id: string, options: ProvingOptions): Promise<Attempt> {
  return LessonProver.use(options, async (prover) => {
    const { store, repository } = prover.checkout;
    return verify(prover, await new CurrentConditions(repository.root, store).assess(findLesson(store, id)));
  });
}

export function verifyLessons(statuses: readonly LessonStatus[], options: ProvingOptions): Promise<Attempt[]> {
  return LessonProver.use(options, async (prover) => {
    const attempts: Attempt[] = [];
    for (const lesson of await lessonsWith(prover.checkout.store, prover.checkout.repository, statuses)) {
      try {
        attempts.push(await verify(prover, lesson));
      } catch (error) {
        if (!(error instanceof DojoError) || FATAL.has(error.code)) throw error;
        attempts.push(skipped(lesson, error.message));
      }
    }
    return attempts;
  });
}

/** Proves a lesson again, on today's code. */
async function verify(prover: LessonProver, lesson: Lesson): Promise<Attempt> {
  const { checkout, options } = prover;
  const { id, fix } = lesson;
  refuseIfWithdrawn(checkout.store, id);
  const records = recordsOf(checkout.store, id);
  const diff = fix ? await provenDiff(checkout.store, checkout.objectStore, fix, records) : undefined;
  if (fix && !diff)
    return skipped(
      lesson,
      "its diff is not here, since its author did not attach it: read it, and use `dojo lesson promote`",
    );

  const isKnownHere = [...ofKind(records, "proposal"), ...ofKind(records, "evidence")].some(
    ({ source }) => source === null,
  );
  if (!isKnownHere) {
    requirePerson(options.by, "verify an imported lesson");
    const { insight, given, avoid, prefer, check, folder } = lesson;
    const shown = {
      lesson: insight,
      given,
      avoid,
      prefer,
      check,
      command: fix?.command,
      chaos: lesson.chaos.join("\n"),
      in: folder,
      diff: diff?.patch.toString(),
    };
    const where = options.sandbox ? "in the sandbox" : "with NO sandbox";
    if (!(await options.consent(`Run these imported commands ${where}?`, shown)))
      return skipped(lesson, "you chose not to run it");
  }
  await prover.guard(lesson);
  if (!fix || !diff) {
    const conditions = await conditionsOf(checkout, lesson);
    return prove(prover, { id, claim: lesson, conditions, ...prover.runsOf(lesson) });
  }
  const arms = await armsForFix(prover, diff);
  if (typeof arms === "string") return skipped(lesson, arms);
  const conditions = await conditionsOf(checkout, lesson, [arms.baseline.tree, arms.candidate.tree]);
  const specOptions = {
    command: fix.command,
    chaos: lesson.chaos,
    folder: lesson.folder,
    foundTests: diff.testFiles.filter((path) => !fix.files.includes(path)),
  };
  return prove(prover, {
    id,
    claim: lesson,
    conditions,
    run: (repeat) => prover.trial(arms, { ...specOptions, repeat }),
    async runOn(code) {
      const earlier = await armsForFix(prover, diff, code);
      return typeof earlier === "string" ? undefined : prover.trial(earlier, specOptions);
    },
  });
}

function skipped(lesson: Lesson, finding: string): Attempt {
  return { ...lesson, outcome: "skipped", finding, was: lesson.status, drifted: lesson.drift, notices: [] };
}
