export const LESSON_STATUSES = ["candidate", "proven", "stale", "refuted", "imported", "retired"] as const;
export type LessonStatus = (typeof LESSON_STATUSES)[number];

/** A procedure of several steps, which run in one shell. */
export interface Skill {
  /** Lower-case letters, digits and single hyphens, at most 64. */
  name: string;
  steps: string[];
}

/** What a patch trial showed. */
export interface Fix {
  /** The test command. */
  command: string;
  /** Some of the tests that it fixed. */
  tests: string[];
  /** The source files that it changed. */
  files: string[];
  /** Where the fault was, by a line of the baseline. */
  trigger: { file: string; code: string } | null;
  /** The digest of the diff. */
  digest: string;
}

/** What a lesson asserts. It names no author and no time, so the same claim always has the same id. */
export interface Claim {
  /** One line. */
  insight: string;
  /** Globs from the repository's root. */
  scope: string[];
  /** Shell lines. A patch lesson has neither; a skill's `prefer` is its steps, and it may lack `avoid`. */
  avoid: string | null;
  prefer: string | null;
  check: string | null;
  /** Brings about the situation before each run. */
  given: string | null;
  /** Where the commands run, from the root. */
  folder: string;
  watch: string[];
  /** The fixtures under which it holds, as they were typed. */
  chaos: string[];
  skill: Skill | null;
  fix: Fix | null;
}

/** A lesson's first proof. */
export interface Basis {
  at: string;
  /** Null where a person promoted it in place of a trial. */
  trial: string | null;
  pairs: number;
}

export interface Lesson extends Claim {
  /** 64 hex digits. */
  id: string;
  status: LessonStatus;
  /** Why it has that status. */
  reason: string;
  /** Null unless a confirmed trial stands behind it. */
  confidence: number | null;
  trials: string[];
  basis: Basis | null;
  /** A person wrote its prose or has read it. */
  reviewed: boolean;
  /** Its fixtures hold a fault, as far as is known. One that only starts services brings about no unusual situation. */
  underFaults: boolean;
  /** What has changed since the proof of a stale lesson. */
  drift: string[];
}

/** Nothing but its tombstone is left. Every claim has a scope. */
export function isErased({ scope }: Pick<Lesson, "scope">): boolean {
  return scope.length === 0;
}

/** Long enough to stay unique among a hundred thousand lessons. */
export function lessonLabel(id: string): string {
  return id.slice(0, 12);
}

export type LessonBrief = Pick<Lesson, "id" | "status" | "insight">;

export interface Synced {
  remote: string;
  dryRun: boolean;
  signed: boolean;
  received: LessonBrief[];
  sent: LessonBrief[];
  /** What `--push` would have sent. */
  unsent: LessonBrief[];
  /** In a dry run, all that would leave. */
  records: unknown[] | undefined;
  heldBack: (LessonBrief & { reason: string })[];
  setAside: { name: string; reason: string }[];
  /** An allowed-signers file that does not count, since it is in the checkout. */
  refusedSigners: string | null;
}
