import { CHECK_AGAINST } from "../../core/contest.ts";
import { type Claim, type Lesson, lessonLabel } from "../../core/lesson.ts";
import type { Retirement, TrialDigest } from "../../core/records.ts";
import { type MetricSpec, type TrialResult, WALL_TIME } from "../../core/result.ts";
import { contraryTo } from "../../lesson/status.ts";
import { digestOf } from "../../lesson/weigh-evidence.ts";
import { provenSkills } from "../../store/lessons.ts";
import type { Store } from "../../store/open.ts";
import { recordsOf } from "../../store/records.ts";
import type { LessonProver } from "./prover.ts";

/** Two procedures that do the same differ a little in time by chance of scheduling alone. */
const CLEARLY_FASTER: MetricSpec = { name: WALL_TIME, higherIsBetter: false, leastEffect: 25, relative: true };
const PAIRS_FOR_PRESENT_CHECK = 3;

export interface SkillReplacement {
  contests: TrialDigest[];
  /** Why the present version stays. */
  defeat?: string;
  retirements: Retirement[];
}

/** The proven version of a skill that this one would have to beat. */
export function presentVersionOf(store: Store, id: string, { skill }: Claim): Lesson | undefined {
  const versions = (skill ? provenSkills(store, skill.name) : []).map(({ lesson }) => lesson);
  const [oldest] = versions.sort((a, b) => ((a.basis?.at ?? "") < (b.basis?.at ?? "") ? -1 : 1));
  return oldest?.id === id ? undefined : oldest;
}

/** A new version must pass where the old one fails, or be clearly faster, and must still pass the old one's check. */
export async function compareWithPresentVersion(
  prover: LessonProver,
  id: string,
  claim: Claim,
): Promise<SkillReplacement | undefined> {
  const { store } = prover.checkout;
  const presentVersion = presentVersionOf(store, id, claim);
  if (presentVersion === undefined) return undefined;
  await prover.guard(presentVersion);
  const rivals = { avoid: presentVersion.prefer, prefer: claim.prefer };
  const label = lessonLabel(presentVersion.id);
  const contests: TrialDigest[] = [];
  const runContest = async (
    situation: Claim,
    repeat: number | undefined,
    metric?: MetricSpec,
  ): Promise<TrialResult> => {
    const result = await prover.contest({ ...situation, ...rivals }, repeat, metric);
    contests.push(digestOf(result, presentVersion.id));
    return result;
  };

  const { tests, metric, scores } = await runContest(claim, undefined, CLEARLY_FASTER);
  const passesMore = tests.fixed.some(({ name }) => name === CHECK_AGAINST.avoid.name);
  if (scores?.prefer.failed !== 0 || !(passesMore || metric?.outcome === "better"))
    return { contests, retirements: [], defeat: `it works, but does not beat the present version, ${label}` };
  const hasOwnSituation = (["check", "given", "folder", "chaos"] as const).some(
    (part) => `${presentVersion[part]}` !== `${claim[part]}`,
  );
  if (hasOwnSituation && (await runContest(presentVersion, PAIRS_FOR_PRESENT_CHECK)).scores?.prefer.failed !== 0)
    return { contests, retirements: [], defeat: `it fails the check of the present version, ${label}` };

  const retirement: Retirement = {
    kind: "retirement",
    lesson: presentVersion.id,
    at: new Date().toISOString(),
    by: prover.options.by,
    reason: `replaced by ${lessonLabel(id)}, which ${passesMore ? "passes where it fails" : "is faster"}`,
    purged: false,
    supersedes: contraryTo("retirement", recordsOf(store, presentVersion.id)),
  };
  return { contests, retirements: [retirement] };
}
