import {
  detach,
  inProjectOrder,
  narrowing,
  report,
  SEPARATOR,
  safely,
  type TestRecord,
  wanted,
} from "../probes/channel.ts";
import type { NodeProbe } from "../probes/probe.ts";

interface FileResult {
  testFilePath: string;
  displayName?: { name: string };
  testExecError?: unknown;
  failureMessage?: string | null;
  testResults: {
    ancestorTitles: string[];
    title: string;
    status: string;
    failing?: boolean;
    failureMessages: string[];
  }[];
}

interface Sequencer {
  sort(files: { path: string }[]): unknown;
}

interface JestCore {
  runCLI(options: object, projects: unknown): Promise<{ results: { testResults: FileResult[] } }>;
}

const STATES: Record<string, TestRecord["state"]> = { passed: "pass", failed: "fail" };

export const probe: NodeProbe = {
  modules: [
    [/\/node_modules\/@jest\/core\/build\/(?:index|jest)\.js$/, probeJest],
    [/\/node_modules\/@jest\/test-sequencer\/build\/index\.js$/, narrowJest],
  ],
};

/** Reads what jest's own entry point returns, so no flag or reporter of the user's is replaced. */
function probeJest(core: JestCore): JestCore {
  const runCLI: JestCore["runCLI"] = async (options, projects) => {
    detach();
    // A flag wins over the settings, so no `bail` lets one failure hide the rest.
    const outcome = await core.runCLI({ ...options, bail: 0, ...(narrowing() && { passWithNoTests: true }) }, projects);
    safely(() => inProjectOrder(outcome.results.testResults, (file) => file.displayName?.name).forEach(reportFile));
    return outcome;
  };
  return Object.create(core, { runCLI: { value: runCLI, enumerable: true } });
}

/** The sequencer gets the files that the command's filters and shard have left. */
function narrowJest({ default: { prototype } }: { default: { prototype: Sequencer } }): void {
  const { sort } = prototype;
  prototype.sort = function (files) {
    const isWanted = wanted();
    return sort.call(
      this,
      files.filter(({ path }) => isWanted(path)),
    );
  };
}

function reportFile({ testFilePath: file, testExecError, failureMessage, testResults }: FileResult): void {
  if (testExecError) report({ file, name: "", state: "error", message: failureMessage ?? undefined });
  for (const { ancestorTitles, title, status, failing, failureMessages } of testResults) {
    const name = [...ancestorTitles, title].join(SEPARATOR);
    const failedAsExpected = failing && status === "passed";
    report({ file, name, state: failedAsExpected ? "skip" : (STATES[status] ?? "skip"), message: failureMessages[0] });
  }
}
