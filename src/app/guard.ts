import type { Lesson } from "../core/lesson.ts";
import { judgeCommand, readAt } from "../guard/judge.ts";
import { type Place, placeOf } from "../guard/place.ts";
import type { Ruling } from "../guard/ruling.ts";
import { refreshReflexes } from "../reflex/compile.ts";
import { matchingLine, rulingOf } from "../reflex/fire.ts";
import { normalizeCommands } from "../reflex/normalize-command.ts";
import { ignoringErrors, OpenRepositories, type OpenRepository } from "./hook/open-repositories.ts";

export interface Guarded extends Ruling {
  /** The lesson whose reflex matched. */
  lesson?: Lesson;
  openRepository?: OpenRepository;
  /** What a person can give to `dojo approve`. Nothing lifts the hardline, or what is kept for a person. */
  approval?: string;
}

/** The whole guard: the hardline, reflexes, then the cost of rollback. With `spend`, an approval that it meets is used up. */
export async function guardLine(
  line: string,
  place: Place,
  openRepositories: OpenRepositories,
  spend: boolean,
): Promise<Guarded> {
  const ruling = await judgeCommand(line, place);
  if (ruling.decision === "deny") return ruling;
  const reflex = await ignoringErrors(() => reflexFor(line, place, openRepositories));
  const stop: Guarded | undefined =
    reflex?.decision === "deny" ? reflex : ruling.decision === "ask" ? ruling : undefined;
  if (stop === undefined) return reflex ?? ruling;

  const { approvalCode, isGranted, useApproval } = await import("../reflex/approvals.ts");
  const approval = approvalCode(line, placeName(place));
  if (ignoringErrors(() => (spend ? useApproval : isGranted)(approval)))
    return { decision: "allow", rule: "approved", reason: "A person approved it once." };
  // A person who lifts a reflex must hear of the other danger too.
  return {
    ...stop,
    approval,
    reason: stop === reflex && ruling.decision === "ask" ? `${stop.reason} ${ruling.reason}` : stop.reason,
  };
}

/** Files the request, so that `dojo approve` can show it, and says how to get it granted. */
export async function askForApproval(line: string, place: Place, { approval, reason }: Guarded): Promise<string> {
  if (approval === undefined) return reason;
  await ignoringErrors(async () => {
    const { requestApproval } = await import("../reflex/approvals.ts");
    requestApproval({
      code: approval,
      command: await withoutSecrets(line, placeName(place)),
      place: placeName(place),
      reason: await withoutSecrets(reason, placeName(place)),
    });
  });
  return `${reason} If it must run as it is, the user can allow it once, in their own terminal: \`dojo approve ${approval}\`.`;
}

/** Judges a line as an agent's, and never runs it. */
export async function checkCommand(cwd: string, line: string, spend: boolean): Promise<Guarded> {
  const [place, openRepositories] = [placeOf(cwd, { forAgent: true }), new OpenRepositories()];
  try {
    const { openRepository: _, ...guarded } = await guardLine(line, place, openRepositories, spend);
    await askForApproval(line, place, guarded);
    return guarded;
  } finally {
    openRepositories.close();
  }
}

/** A hook has no time to look for `.env` files below the root. */
export async function withoutSecrets(text: string, root: string): Promise<string> {
  const [{ redactor }, { secretsAt }] = await Promise.all([
    import("../process/redact.ts"),
    import("../workspace/env-files.ts"),
  ]);
  return redactor(secretsAt(root, [])).quickly(text);
}

function placeName(place: Place): string {
  return place.checkout(place.cwd)?.root ?? place.cwd;
}

async function reflexFor(line: string, place: Place, openRepositories: OpenRepositories): Promise<Guarded | undefined> {
  const { commands } = readAt(line, place);
  const found = new Set(commands.flatMap(({ folder }) => (folder && openRepositories.at(place, folder, false)) || []));
  for (const openRepository of found) {
    ignoringErrors(() => refreshReflexes(openRepository.store, openRepository.root));
    const lessons = matchingLine(openRepository.store, normalizeCommands(commands, openRepository.root), place.env);
    const ruling = lessons.length > 0 ? await rulingOf(openRepository.store, openRepository.root, lessons) : undefined;
    if (ruling) return { ...ruling, openRepository };
  }
  return undefined;
}
