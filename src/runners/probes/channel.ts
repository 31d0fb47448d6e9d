import { randomUUID } from "node:crypto";
import { existsSync, openSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";

// The probes run inside the user's test runner, so they use nothing but Node, this folder and their own.

/** A later record with the same key replaces an earlier one, and one with no state withdraws it. */
export interface TestRecord {
  key?: string | number;
  /** Absolute. */
  file: string | undefined;
  /** Empty for the file itself, as when it fails to load. */
  name: string;
  /** An example in a comment or a page, which the source file holds and no test file. */
  kind?: "doctest";
  state?: "pass" | "fail" | "skip" | "error";
  message?: string;
}

/** Absolute paths of the test files to run, and of the other files known to hold tests. */
export interface Narrowing {
  only: string[];
  skip: string[];
}

export const SEPARATOR = " > ";
const LONGEST_MESSAGE = 4000;

export const reportFolder = process.env.DOJO_REPORT;
let descriptor: number | undefined;

/** Written at once, so that a crash or an exit loses nothing. */
export function report(record: TestRecord): void {
  if (reportFolder === undefined) return;
  descriptor ??= openSync(join(reportFolder, `${Date.now()}-${randomUUID()}.jsonl`), "a");
  writeSync(descriptor, `${JSON.stringify({ ...record, message: record.message?.slice(0, LONGEST_MESSAGE) })}\n`);
}

export function narrowing(): Narrowing | undefined {
  const path = join(reportFolder ?? "", "narrow.json");
  return existsSync(path) ? (JSON.parse(readFileSync(path, "utf8")) as Narrowing) : undefined;
}

/**
 * Filters a runner's own list of files. Replacing that list would lose the command's filters and shard, and give one
 * runner the files of another. A file that holds no known test may set up the others, so it stays.
 */
export function wanted(): (file: string) => boolean {
  const skipped = new Set(narrowing()?.skip);
  return (file) => !skipped.has(file);
}

/** A file that several projects run repeats its tests' names, which their order tells apart. It must not depend on timing. */
export function inProjectOrder<File>(files: readonly File[], projectOf: (file: File) => string | undefined): File[] {
  return [...files].sort((a, b) => (projectOf(a) ?? "").localeCompare(projectOf(b) ?? ""));
}

/** Once a runner is found, its tests see the user's own environment, and a runner that they start is left alone. */
export function detach(): void {
  delete process.env.DOJO_REPORT;
  delete process.env.DOJO_NO_THRESHOLDS;
  const options = process.env.NODE_OPTIONS?.replace(/ ?--require "[^"]*preload\.cjs"/, "");
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
}

export function describeError(error: unknown): string {
  const { message, stack } = (error ?? {}) as { message?: string; stack?: string };
  return stack?.includes(message ?? "") ? stack : [message, stack].filter(Boolean).join("\n") || String(error);
}

/** Calls `observe` before each call of a method. A fault of the probe's never reaches the runner. */
export function before<Self>(owner: object, method: string, observe: (self: Self, ...args: never[]) => void): void {
  const methods = owner as Record<string, (...args: never[]) => unknown>;
  const original = methods[method];
  if (original === undefined) return;
  methods[method] = function (this: Self, ...args: never[]) {
    safely(() => observe(this, ...args));
    return original.apply(this, args);
  };
}

export function safely(work: () => void): void {
  try {
    work();
  } catch {
    // With nothing reported, the trial goes by the exit code.
  }
}
