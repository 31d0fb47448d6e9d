import { readFileSync, realpathSync } from "node:fs";
import Module from "node:module";
import { dirname } from "node:path";
import { isMainThread } from "node:worker_threads";
import { narrowJest, probeJest } from "../jest/node-probe.ts";
import { probeMocha } from "../mocha/node-probe.ts";
import { narrowNodeTest, probeNodeTest } from "../node-test/node-probe.ts";
import { narrowTape, probeTape, probeTapeCommand } from "../tape/node-probe.ts";
import { probeVitest } from "../vitest/node-probe.ts";
import { reportFolder, safely } from "./channel.ts";

// Every Node process of a run loads this first, through NODE_OPTIONS. It acts only in one that turns out to be a runner.

/** Each takes a runner's module once it has loaded, and may return a stand-in for it. */
const MODULE_PROBES: [path: RegExp, probe: (exported: never) => unknown][] = [
  [/\/node_modules\/mocha\/lib\/mocha\.c?js$/, probeMocha],
  [/\/node_modules\/@jest\/core\/build\/(?:index|jest)\.js$/, probeJest],
  [/\/node_modules\/@jest\/test-sequencer\/build\/index\.js$/, narrowJest],
  [/\/node_modules\/tape\/lib\/results\.js$/, probeTape],
  [/\/node_modules\/tape\/bin\/import-or-require\.js$/, narrowTape],
];

function watchModules(): void {
  const prototype = Module.prototype as unknown as { load(this: Module, path: string): void };
  const { load } = prototype;
  prototype.load = function (path) {
    load.call(this, path);
    const probe = MODULE_PROBES.find(([pattern]) => pattern.test(path))?.[1];
    if (probe === undefined) return;
    safely(() => {
      this.exports = probe(this.exports as never) ?? this.exports;
    });
  };
}

function start(): void {
  watchModules();
  const main = realpathSync(process.argv[1] ?? "");
  if (main.endsWith("/vitest/vitest.mjs")) probeVitest(dirname(main)).catch(() => undefined);
  else if (main.endsWith("/tape/bin/tape")) probeTapeCommand(main);
  else if (process.env.NODE_TEST_CONTEXT || isNodeTestFile(main)) probeNodeTest(main);
}

/** One that is run directly. A script that only drives `run()` leaves the reporting to the files that it starts. */
function isNodeTestFile(path: string): boolean {
  const text = path.includes("/node_modules/") ? "" : readFileSync(path, "utf8");
  return /(?:from\s*|require\()["']node:test["']/.test(text) && !/\brun\b[^;\n]*["']node:test["']/.test(text);
}

const startsTestFiles = process.execArgv.includes("--test") && !process.env.NODE_TEST_CONTEXT;
if (isMainThread && reportFolder !== undefined) safely(startsTestFiles ? narrowNodeTest : start);
