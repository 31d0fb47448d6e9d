const PANIC = /^panic: (?!test timed out)/;
/** Linux refuses a longer argument. */
const LONGEST_PATTERN = 100_000;

interface PackageRun {
  ended: Set<string>;
  failed: Set<string>;
  /** Started and neither paused nor ended. */
  active: Set<string>;
  hasCrashed: boolean;
  /** Running on would take as long again. */
  timedOut?: boolean;
}

/** A panic ends a package's whole test program. This works out how to run the tests that it did not reach. */
export class Crashes {
  readonly #runs = new Map<string, PackageRun>();
  readonly #skipped = new Map<string, Set<string>>();

  note(importPath: string, action: string, test: string, output: string): void {
    const run = this.#runs.get(importPath) ?? {
      ended: new Set(),
      failed: new Set(),
      active: new Set(),
      hasCrashed: false,
    };
    this.#runs.set(importPath, run);
    if (action === "output") run.hasCrashed ||= PANIC.test(output);
    // A test may print such a line and pass. One that calls os.Exit, as log.Fatal does, prints none.
    else if (test === "" && action === "pass") this.#runs.delete(importPath);
    else if (test === "") run.hasCrashed ||= action === "fail" && run.active.size > 0 && !run.timedOut;
    else if (action === "run" || action === "cont") run.active.add(test);
    else {
      run.active.delete(test);
      if (action !== "pause") run.ended.add(test);
      if (action === "fail") run.failed.add(test);
    }
    run.timedOut ||= output.startsWith("panic: test timed out");
  }

  /** A package to run again, with the value for -skip that leaves out what has run. */
  next(): [importPath: string, skip: string] | undefined {
    for (const [importPath, { ended, failed, active, hasCrashed }] of this.#runs) {
      this.#runs.delete(importPath);
      if (!hasCrashed) continue;
      const skipped = this.#skipped.get(importPath) ?? new Set<string>();
      this.#skipped.set(importPath, skipped);
      const before = skipped.size;
      // Go reports the test that panicked as failed, last. Any other crash leaves its test unfinished. Tests that
      // ran beside the first kind deserve another run, and one that crashes then is of the second.
      const last = [...ended].at(-1) ?? "";
      const seen = [...ended, ...(failed.has(last) ? [] : active)];
      // The parents of the test that crashed may have more subtests.
      const isParent = (test: string): boolean => seen.some((other) => other.startsWith(`${test}/`));
      const isCutShort = (test: string): boolean => (test === last && failed.has(test)) || active.has(test);
      const cut = seen.filter(isCutShort).map((test) => test.replace(/\/.*/, ""));
      const isInCut = (test: string): boolean => cut.includes(test.replace(/\/.*/, ""));
      for (const test of seen) if (isInCut(test) ? !isParent(test) : !test.includes("/")) skipped.add(test);
      const pattern = [...skipped].map(patternFor).join("|");
      if (skipped.size > before && pattern.length < LONGEST_PATTERN) return [importPath, pattern];
    }
    return undefined;
  }
}

/** Each level of subtests has an expression of its own. */
function patternFor(test: string): string {
  return test
    .split("/")
    .map((name) => `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`)
    .join("/");
}
