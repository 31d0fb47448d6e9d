import { createHook } from "node:async_hooks";
import type { EventEmitter } from "node:events";
import { describeError, detach, narrowing, report, SEPARATOR, safely } from "./channel.ts";

interface Event {
  name: string;
  nesting: number;
  skip?: unknown;
  todo?: unknown;
  details?: { type?: string; error?: { failureType?: string; cause?: unknown } };
}

/** In the `node --test` process, which only starts the files. */
export function narrowNodeTest(): void {
  const only = narrowing()?.only;
  if (only !== undefined && only.length > 0) process.argv.splice(1, Number.POSITIVE_INFINITY, ...only);
}

/**
 * In the process of one test file. A second `--test-reporter` crashes a command that has its own, so the probe finds
 * the root test as it is made, and listens to its stream of events.
 */
export function probeNodeTest(file: string): void {
  detach();
  let failed = false;
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test") return;
      hook.disable();
      queueMicrotask(() => safely(() => listen((resource as { reporter: EventEmitter }).reporter)));
    },
  }).enable();

  const listen = (events: EventEmitter): void => {
    const path: string[] = [];
    events.on("test:start", ({ name, nesting }: Event) => path.splice(nesting, path.length, name));
    for (const state of ["pass", "fail"] as const) {
      events.on(`test:${state}`, ({ name, nesting, skip, todo, details }: Event) => {
        const message = details?.error && describeError(details.error.cause ?? details.error);
        const skipped = skip !== undefined || todo !== undefined;
        const ownFailure = state === "fail" && details?.error?.failureType !== "subtestsFailed";
        failed ||= state === "fail" && !skipped;
        if (details?.type !== "suite") {
          report({
            file,
            name: [...path.slice(0, nesting), name].join(SEPARATOR),
            state: skipped ? "skip" : state,
            message,
          });
        } else if (ownFailure) {
          report({ file, name: "", state: "error", message });
        }
      });
    }
  };

  // The file itself is an error until it exits cleanly, or with a failure that one of its tests explains.
  report({ key: "file", file, name: "", state: "error" });
  let crash: string | undefined;
  process.on("uncaughtExceptionMonitor", (error) => {
    crash ??= describeError(error);
  });
  process.on("exit", (code) =>
    report({ key: "file", file, name: "", state: code === 0 || failed ? "pass" : "error", message: crash }),
  );
}
