import type { Worktree } from "../core/worktree.ts";
import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

/** Notes the worktree in which a trial, a solve or a job was started. */
export function addOrigin(store: Store, id: string, worktree: Worktree): void {
  statement(store, "INSERT OR IGNORE INTO origins VALUES (?, ?)").run(id, worktree.id);
}

/**
 * A condition on a table's rows, with the worktree's id as its one parameter. Stores before version 6 name no worktree,
 * so their rows count only where there is no other.
 */
export function startedIn(table: "trials" | "solves" | "jobs", { isOnly }: Worktree): string {
  return `coalesce((SELECT worktree = ? FROM origins WHERE origins.id = ${table}.id), ${Number(isOnly)})`;
}
