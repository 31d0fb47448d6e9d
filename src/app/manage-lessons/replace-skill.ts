import { CHECK_AGAINST } from "../../core/contest.ts";
import { nameOfTest } from "../../core/evidence.ts";
import { type Claim, type Lesson, lessonLabel } from "../../core/lesson.ts";
import type { Retirement, TrialDigest } from "../../core/records.ts";
import { type MetricSpec, type TrialResult, WALL_TIME } from "../../core/result.ts";
import { contraryTo } from "../../lesson/standing.ts";
import { digestOf } from "../../lesson/weigh.ts";
import { provenSkills } from "../../store/lessons.ts";
import type { Store } from "../../store/open.ts";
import { recordsOf } from "../../store/records.ts";
import type { LessonProver } from "./prover.ts";

/** Two procedures that do the same differ a little in time by chance of scheduling alone. */
const CLEARLY_FASTER: MetricSpec = { name: WALL_TIME, higherIsBetter: false, leastEffect: 25, relative: true };
const PAIRS_TO_HOLD_GROUND = 3;

export interface SkillReplacement {
  duels: TrialDigest[];
  /** Why the present version stays. */
  defeat?: string;
  retirements: Retirement[];
}

/** The proven version of a skill that this one would have to beat. */
export function incumbentOf(store: Store, id: string, { skill }: Claim): Lesson | undefined {
  const versions = (skill ? provenSkills(store, skill.name) : []).map(({ lesson }) => lesson);
  const [oldest] = versions.sort((a, b) => ((a.basis?.at ?? "") < (b.basis?.at ?? "") ? -1 : 1));
  return oldest?.id === id ? undefined : oldest;
}

/** A new version must pass where the old one fails, or be clearly faster, and must still pass the old one's check. */
export async function challenge(bench: LessonProver, id: string, claim: Claim): Promise<SkillReplacement | undefined> {
  const { store } = bench.checkout;
  const incumbent = incumbentOf(store, id, claim);
  if (incumbent === undefined) return undefined;
  await bench.guard(incumbent);
  const rivals = { avoid: incumbent.prefer, prefer: claim.prefer };
  const label = lessonLabel(incumbent.id);
  const duels: TrialDigest[] = [];
  const duel = async (ground: Claim, repeat: number | undefined, metric?: MetricSpec): Promise<TrialResult> => {
    const result = await bench.contest({ ...ground, ...rivals }, repeat, metric);
    duels.push(digestOf(result, incumbent.id));
    return result;
  };

  const { tests, metric, scores } = await duel(claim, undefined, CLEARLY_FASTER);
  const passesMore = tests.fixed.some(({ name }) => name === nameOfTest(CHECK_AGAINST.avoid));
  if (scores?.prefer.failed !== 0 || !(passesMore || metric?.outcome === "better"))
    return { duels, retirements: [], defeat: `it works, but does not beat the present version, ${label}` };
  const hasOwnGround = (["check", "given", "folder", "chaos"] as const).some(
    (part) => `${incumbent[part]}` !== `${claim[part]}`,
  );
  if (hasOwnGround && (await duel(incumbent, PAIRS_TO_HOLD_GROUND)).scores?.prefer.failed !== 0)
    return { duels, retirements: [], defeat: `it fails the check of the present version, ${label}` };

  const retirement: Retirement = {
    kind: "retirement",
    lesson: incumbent.id,
    at: new Date().toISOString(),
    by: bench.options.by,
    reason: `replaced by ${lessonLabel(id)}, which ${passesMore ? "passes where it fails" : "is faster"}`,
    purged: false,
    supersedes: contraryTo("retirement", recordsOf(store, incumbent.id)),
  };
  return { duels, retirements: [retirement] };
}
