import { createHook } from "node:async_hooks";
import { ChildProcess } from "node:child_process";
import type { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { before, describeError, detach, report, SEPARATOR, safely, wanted } from "../probes/channel.ts";
import type { NodeProbe } from "../probes/probe.ts";

interface Event {
  name: string;
  nesting: number;
  skip?: unknown;
  todo?: unknown;
  expectFailure?: unknown;
  details?: { type?: string; error?: { failureType?: string; cause?: unknown } };
}

interface Spawn {
  file: string;
  args: string[];
}

export const probe: NodeProbe = {
  otherwise(main) {
    const isStartedByRunner = Boolean(process.env.NODE_TEST_CONTEXT);
    if (process.execArgv.includes("--test") && !isStartedByRunner) narrowNodeTest();
    else if (main !== undefined && (isStartedByRunner || isNodeTestFile(main))) probeNodeTest(main);
  },
};

/** One that is run directly. A script that only drives `run()` leaves the reporting to the files that it starts. */
function isNodeTestFile(path: string): boolean {
  const text = path.includes("/node_modules/") ? "" : readFileSync(path, "utf8");
  return /(?:from\s*|require\()["']node:test["']/.test(text) && !/\brun\b[^;\n]*["']node:test["']/.test(text);
}

/** In the `node --test` process, which finds the files and starts a process for each. A shell stands in for the unwanted. */
function narrowNodeTest(): void {
  const isWanted = wanted();
  before(ChildProcess.prototype, "spawn", (_: unknown, options: Spawn) => {
    if (options.file === process.execPath && !isWanted(resolve(options.args.at(-1) ?? "")))
      Object.assign(options, { file: "/bin/sh", args: ["sh", "-c", "echo Left out of this narrowed run:"] });
  });
}

/**
 * In the process of one test file. A second `--test-reporter` crashes a command that has its own, so the probe finds
 * the root test as it is made, and listens to its stream of events.
 */
function probeNodeTest(file: string): void {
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
      events.on(`test:${state}`, ({ name, nesting, skip, todo, expectFailure, details }: Event) => {
        const message = details?.error && describeError(details.error.cause ?? details.error);
        const skipped = skip !== undefined || todo !== undefined || (state === "pass" && Boolean(expectFailure));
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
