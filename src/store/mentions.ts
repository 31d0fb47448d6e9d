import { lessonLabel } from "../core/lesson.ts";
import type { Store } from "./open.ts";

const PROSE = new Set(["text", "output", "log"]);

/** Takes a purged lesson's words out of the jobs that made it and the solves that were told of it. */
export function eraseMentions(store: Store, lesson: string, insight: string, commands: readonly string[]): void {
  const jobs = "DELETE FROM jobs WHERE instr(outcome, ?) AND instr(work || outcome, ?)";
  store.prepare(jobs).run(lesson, JSON.stringify(insight));
  store.prepare("DELETE FROM successes WHERE line IN (SELECT value FROM json_each(?))").run(JSON.stringify(commands));

  const parts = [insight, ...commands].sort((a, b) => b.length - a.length);
  const without = (key: string, value: unknown): unknown =>
    PROSE.has(key) && typeof value === "string"
      ? parts.reduce((text, part) => text.replaceAll(part, "(purged)"), value)
      : value;
  const steps = store
    .prepare<[string], { number: number; solve: string; step: string }>("SELECT * FROM steps WHERE instr(step, ?)")
    .all(lessonLabel(lesson));
  for (const { number, solve, step } of steps) {
    // A trigger refuses the change unless the solve is listed.
    store.prepare("INSERT OR IGNORE INTO purged VALUES (?)").run(solve);
    store.prepare("UPDATE steps SET step = ? WHERE number = ?").run(JSON.stringify(JSON.parse(step), without), number);
    store.prepare("DELETE FROM purged WHERE id = ?").run(solve);
  }
}
