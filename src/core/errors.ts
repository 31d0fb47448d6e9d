export type ErrorCode =
  | "usage"
  | "unsupported"
  | "no_repository"
  | "no_commit"
  | "conflict"
  | "no_change"
  | "bad_ref"
  | "bad_patch"
  | "bad_settings"
  | "no_command"
  | "command_not_found"
  | "no_tests"
  | "no_metric"
  | "holdout"
  | "irreducible"
  | "submodule"
  | "sparse"
  | "install_failed"
  | "setup_failed"
  | "service_failed"
  | "outside_database"
  | "git_failed"
  | "unknown_trial"
  | "objects_missing"
  | "would_overwrite"
  | "bad_fixture"
  | "chaos"
  | "no_sandbox"
  | "guarded"
  | "needs_person"
  | "bad_lesson"
  | "unknown_lesson"
  | "unknown_job"
  | "sync_failed"
  | "remote"
  | "bad_context"
  | "store"
  | "disk_full"
  | "system"
  | "interrupted"
  | "internal";

/** A failure that the user can act on: what went wrong, and the next step. */
export class DojoError extends Error {
  readonly code: ErrorCode;
  readonly hint: string;

  constructor(code: ErrorCode, message: string, hint: string) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` that Node and SQLite put on their errors. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Any failure, as one that says what to do. */
export function explain(error: unknown): DojoError {
  if (error instanceof DojoError) return error;
  if (/^(?:E(?!RR_)[A-Z]+|SQLITE_\w+)$/.test(systemCodeOf(error) ?? "")) {
    return new DojoError(
      "system",
      `${messageOf(error)}.`,
      "Check free space and permissions; `dojo doctor` may tell more.",
    );
  }
  return new DojoError(
    "internal",
    `Dojo itself failed: ${messageOf(error)}.`,
    "Run it again with DOJO_DEBUG=1 and report the trace.",
  );
}

export function interrupted(): DojoError {
  return new DojoError("interrupted", "Interrupted.", "Run the same command again to go on from the evidence so far.");
}
