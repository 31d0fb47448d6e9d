import type Database from "better-sqlite3";
import { DojoError } from "../core/errors.ts";

const immutable = (table: string): string =>
  ["UPDATE", "DELETE"]
    .map(
      (action) => `CREATE TRIGGER ${table}_no_${action.toLowerCase()} BEFORE ${action} ON ${table}
        BEGIN SELECT RAISE(ABORT, 'evidence is immutable'); END;`,
    )
    .join("\n");

const purgeable = ([table, owner]: [string, string]): string => `DROP TRIGGER ${table}_no_delete;
  CREATE TRIGGER ${table}_no_delete BEFORE DELETE ON ${table} WHEN OLD.${owner} NOT IN (SELECT id FROM purged)
  BEGIN SELECT RAISE(ABORT, 'evidence is immutable'); END;`;

/** Entry n takes the store from version n to n + 1. A released entry never changes. */
export const MIGRATIONS = [
  `CREATE TABLE trials (
     number INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     started_at TEXT NOT NULL,
     first_pair INTEGER NOT NULL,
     question TEXT NOT NULL,
     environments TEXT NOT NULL
   ) STRICT;
   CREATE TABLE results (
     trial_id TEXT PRIMARY KEY REFERENCES trials (id),
     verdict TEXT NOT NULL,
     result TEXT NOT NULL
   ) STRICT;
   CREATE TABLE runs (
     number INTEGER PRIMARY KEY,
     trial_id TEXT NOT NULL REFERENCES trials (id),
     pair INTEGER NOT NULL,
     pair_seed INTEGER NOT NULL,
     cell TEXT NOT NULL,
     scope TEXT NOT NULL,
     exit_code INTEGER,
     timed_out INTEGER NOT NULL,
     passed INTEGER NOT NULL,
     duration_ms REAL NOT NULL,
     log_digest TEXT NOT NULL
   ) STRICT;
   CREATE INDEX runs_of_trial ON runs (trial_id);
   CREATE TABLE logs (digest TEXT PRIMARY KEY, gzip BLOB NOT NULL) STRICT;
   CREATE TABLE pairs (
     question_key TEXT NOT NULL,
     number INTEGER NOT NULL,
     seed INTEGER NOT NULL,
     trial_id TEXT NOT NULL REFERENCES trials (id),
     findings TEXT NOT NULL,
     UNIQUE (question_key, seed)
   ) STRICT;
   CREATE TABLE passing_runs (run_key TEXT PRIMARY KEY, ran_at INTEGER NOT NULL, duration_ms REAL NOT NULL, gzip BLOB NOT NULL) STRICT;
   ${["trials", "results", "runs", "pairs"].map(immutable).join("\n")}`,
  `CREATE TABLE records (
     number INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     lesson TEXT NOT NULL,
     kind TEXT NOT NULL,
     source TEXT,
     text TEXT NOT NULL
   ) STRICT;
   CREATE INDEX records_of_lesson ON records (lesson);
   CREATE INDEX retirements ON records (lesson) WHERE kind = 'retirement';
   CREATE TABLE purged (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
   ${immutable("records")}
   ${Object.entries({ records: "lesson", trials: "id", results: "trial_id", runs: "trial_id", pairs: "trial_id" }).map(purgeable).join("\n")}
   CREATE TABLE lessons (
     number INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     status TEXT NOT NULL,
     confidence REAL NOT NULL,
     skill TEXT,
     was_proven INTEGER NOT NULL,
     summary TEXT NOT NULL
   ) STRICT;
   CREATE INDEX lessons_by_skill ON lessons (skill) WHERE skill IS NOT NULL;
   CREATE TABLE scopes (
     base TEXT NOT NULL,
     rank REAL NOT NULL,
     lesson INTEGER NOT NULL,
     glob TEXT NOT NULL,
     needle TEXT NOT NULL,
     PRIMARY KEY (base, rank, lesson, glob)
   ) STRICT, WITHOUT ROWID;
   CREATE INDEX scopes_of_lesson ON scopes (lesson);
   CREATE VIRTUAL TABLE lesson_words USING fts5 (insight, commands, signature, tokenize = 'porter unicode61');
   CREATE TABLE tool_versions (key TEXT PRIMARY KEY, version TEXT NOT NULL, asked_at INTEGER NOT NULL) STRICT;
   CREATE TABLE remotes (number INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, tip TEXT, signers TEXT,
     settled INTEGER NOT NULL DEFAULT 0) STRICT;
   CREATE TABLE shared (
     remote INTEGER NOT NULL,
     record INTEGER NOT NULL,
     present INTEGER NOT NULL,
     PRIMARY KEY (remote, record)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE set_aside (remote INTEGER NOT NULL, path TEXT NOT NULL, blob TEXT NOT NULL, PRIMARY KEY (remote, path)) STRICT;
   CREATE TABLE vouches (record TEXT NOT NULL, remote INTEGER NOT NULL, signer TEXT NOT NULL, PRIMARY KEY (record, remote)) STRICT;`,
  `CREATE TABLE reflexes (lesson TEXT PRIMARY KEY, key TEXT NOT NULL, obstacle TEXT, pattern TEXT NOT NULL) STRICT;
   CREATE INDEX reflexes_by_key ON reflexes (key);
   CREATE TABLE reflex_queue (lesson TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
   CREATE TRIGGER queue_reflex AFTER INSERT ON lessons BEGIN INSERT OR REPLACE INTO reflex_queue VALUES (NEW.id); END;
   INSERT INTO reflex_queue SELECT id FROM lessons;
   CREATE TABLE reflex_switches (lesson TEXT PRIMARY KEY, armed INTEGER NOT NULL, at TEXT NOT NULL, name TEXT NOT NULL) STRICT;
   CREATE TABLE successes (line TEXT NOT NULL, folder TEXT NOT NULL, at TEXT NOT NULL, UNIQUE (line, folder)) STRICT;
   CREATE TABLE firings (
     lesson TEXT NOT NULL,
     session TEXT NOT NULL,
     at TEXT NOT NULL,
     client TEXT NOT NULL,
     action TEXT NOT NULL,
     decision TEXT NOT NULL,
     next TEXT,
     next_failed INTEGER
   ) STRICT;
   CREATE INDEX firings_of_lesson ON firings (lesson);
   CREATE INDEX firings_of_session ON firings (session);
   CREATE TABLE session_notes (
     session TEXT NOT NULL,
     name TEXT NOT NULL,
     value TEXT NOT NULL,
     at INTEGER NOT NULL,
     PRIMARY KEY (session, name)
   ) STRICT, WITHOUT ROWID;`,
  `CREATE TABLE solves (
     number INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     started_at TEXT NOT NULL,
     active_at TEXT NOT NULL,
     commission TEXT NOT NULL,
     result TEXT
   ) STRICT;
   CREATE TABLE steps (number INTEGER PRIMARY KEY, solve TEXT NOT NULL REFERENCES solves (id), step TEXT NOT NULL) STRICT;
   CREATE INDEX steps_of_solve ON steps (solve);
   ${immutable("steps")}`,
  `CREATE TABLE jobs (
     number INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     kind TEXT NOT NULL,
     title TEXT NOT NULL,
     schedule TEXT,
     started_at TEXT NOT NULL,
     work TEXT NOT NULL,
     progress TEXT,
     outcome TEXT,
     cancelled INTEGER NOT NULL DEFAULT 0,
     undelivered TEXT
   ) STRICT;
   CREATE INDEX pairs_of_trial ON pairs (trial_id);
   CREATE INDEX lessons_by_status ON lessons (status);`,
  `CREATE TABLE origins (id TEXT PRIMARY KEY, worktree TEXT NOT NULL) STRICT, WITHOUT ROWID;
   CREATE TABLE clean_tips (remote INTEGER PRIMARY KEY, purged TEXT NOT NULL, tip TEXT NOT NULL) STRICT;
   DROP TRIGGER steps_no_update;
   CREATE TRIGGER steps_no_update BEFORE UPDATE ON steps WHEN OLD.solve NOT IN (SELECT id FROM purged)
   BEGIN SELECT RAISE(ABORT, 'evidence is immutable'); END;`,
];

export function migrate(db: Database.Database, migrations: readonly string[] = MIGRATIONS): void {
  const version = (): number => {
    const found = db.pragma("user_version", { simple: true }) as number;
    if (found <= migrations.length) return found;
    throw new DojoError("store", `${db.name} was written by a newer Dojo.`, "Upgrade Dojo.");
  };
  if (version() === migrations.length) return;
  // The version is read again under the write lock, since another process may have just done this.
  db.transaction(() => {
    for (const migration of migrations.slice(version())) db.exec(migration);
    db.pragma(`user_version = ${migrations.length}`);
  }).immediate();
}
