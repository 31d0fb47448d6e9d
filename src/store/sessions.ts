import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

const LIFETIME_MS = 30 * 86_400_000;
const LAST_CHARACTER = "\u{10ffff}";

/** What the hooks keep from one event of an agent's session to the next. Hooks may run at once, so each note stands alone. */
export class SessionNotes {
  constructor(
    private readonly store: Store,
    private readonly session: string,
  ) {}

  get(name: string): string | undefined {
    return statement<string>(this.store, "SELECT value FROM session_notes WHERE session = ? AND name = ?")
      .pluck()
      .get(this.session, name);
  }

  set(name: string, value = ""): void {
    statement(this.store, "INSERT OR REPLACE INTO session_notes VALUES (?, ?, ?, ?)").run(
      this.session,
      name,
      value,
      Date.now(),
    );
  }

  /** Sets a note unless it is there. Of several hooks that try, one gets true. */
  claim(name: string, value = ""): boolean {
    const sql = "INSERT OR IGNORE INTO session_notes VALUES (?, ?, ?, ?)";
    return statement(this.store, sql).run(this.session, name, value, Date.now()).changes > 0;
  }

  /** Those whose names start so. */
  all(prefix: string): string[] {
    const sql = "SELECT value FROM session_notes WHERE session = ? AND name >= ? AND name < ? ORDER BY at";
    return statement<string>(this.store, sql)
      .pluck()
      .all(this.session, prefix, prefix + LAST_CHARACTER);
  }

  /** Removes them too. */
  take(prefix: string): string[] {
    if (this.all(prefix).length === 0) return [];
    const sql = "DELETE FROM session_notes WHERE session = ? AND name >= ? AND name < ? RETURNING value";
    return statement<string>(this.store, sql)
      .pluck()
      .all(this.session, prefix, prefix + LAST_CHARACTER);
  }
}

export function forgetOldSessions(store: Store): void {
  statement(store, "DELETE FROM session_notes WHERE at < ?").run(Date.now() - LIFETIME_MS);
}

/** When a client's hook last wrote anything. A session's name starts with its client's. */
export function lastHeardFrom(store: Store, client: string): number | null {
  const sql = "SELECT max(at) FROM session_notes WHERE session >= ? AND session < ?";
  return statement<number | null>(store, sql).pluck().get(`${client} `, `${client}!`) ?? null;
}
