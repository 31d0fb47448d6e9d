import type { SolveResult, SolveSpec, Step } from "../core/solve.ts";
import type { Worktree } from "../core/worktree.ts";
import { parseStored } from "./json.ts";
import type { Store } from "./open.ts";
import { addOrigin, startedIn } from "./origins.ts";
import { statement } from "./statement.ts";

export interface StoredSolve {
  id: string;
  startedAt: string;
  solveSpec: SolveSpec;
  /** Absent while it runs, and after a crash. */
  result: SolveResult | undefined;
}

export function startSolve(
  store: Store,
  { id, startedAt, solveSpec }: Omit<StoredSolve, "result">,
  worktree: Worktree,
): void {
  addOrigin(store, id, worktree);
  statement(store, "INSERT INTO solves VALUES (NULL, ?, ?, ?, ?, NULL)").run(
    id,
    startedAt,
    startedAt,
    JSON.stringify(solveSpec),
  );
}

export function saveSolveResult(store: Store, id: string, result: SolveResult | undefined): void {
  statement(store, "UPDATE solves SET result = ?, active_at = ? WHERE id = ?").run(
    result ? JSON.stringify(result) : null,
    new Date().toISOString(),
    id,
  );
}

export function addStep(store: Store, solve: string, step: Step): void {
  statement(store, "INSERT INTO steps VALUES (NULL, ?, ?)").run(solve, JSON.stringify(step));
}

export function stepsOf(store: Store, solve: string): Step[] {
  return statement<string>(store, "SELECT step FROM steps WHERE solve = ? ORDER BY number")
    .pluck()
    .all(solve)
    .map((step) => parseStored<Step>(step));
}

export function solvesStartingWith(store: Store, prefix: string): StoredSolve[] {
  return select(store, "WHERE id >= ? AND id < ? LIMIT 2", prefix.toLowerCase(), `${prefix.toLowerCase()}~`);
}

/** Newest first. */
export function recentSolves(store: Store, limit: number): StoredSolve[] {
  return select(store, "ORDER BY number DESC LIMIT ?", limit);
}

/** Newest first, less those of evaluations. */
export function solvesOfTask(store: Store, task: string, limit: number): StoredSolve[] {
  return select(
    store,
    "WHERE commission ->> '$.task' = ? COLLATE NOCASE AND commission ->> '$.learns' ORDER BY number DESC LIMIT ?",
    task,
    limit,
  );
}

/** Newest first. */
export function solvesOfWorktree(store: Store, worktree: Worktree, limit: number): StoredSolve[] {
  return select(store, `WHERE ${startedIn("solves", worktree)} ORDER BY number DESC LIMIT ?`, worktree.id, limit);
}

/** A worktree's latest solve, unless a trial that is no part of it has been run there since. */
export function solveIfLatest(store: Store, worktree: Worktree): StoredSolve | undefined {
  const solve = `SELECT id FROM solves WHERE ${startedIn("solves", worktree)} ORDER BY active_at DESC LIMIT 1`;
  const trial = `SELECT number FROM trials WHERE ${startedIn("trials", worktree)} ORDER BY number DESC LIMIT 1`;
  const since = `SELECT 1 FROM trials WHERE number = (${trial}) AND started_at > active_at AND question ->> '$.task' IS NOT commission ->> '$.task'`;
  return select(store, `WHERE id = (${solve}) AND NOT EXISTS (${since})`, worktree.id, worktree.id)[0];
}

function select(store: Store, clause: string, ...values: unknown[]): StoredSolve[] {
  type Row = { id: string; startedAt: string; solveSpec: string; result: string | null };
  return statement<Row>(
    store,
    `SELECT id, started_at AS startedAt, commission AS solveSpec, result FROM solves ${clause}`,
  )
    .all(...values)
    .map((row) => ({
      ...row,
      solveSpec: parseStored<SolveSpec>(row.solveSpec),
      result: row.result ? parseStored<SolveResult>(row.result) : undefined,
    }));
}
