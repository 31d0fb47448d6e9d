import { detach, narrowing, report, SEPARATOR, safely, type TestRecord } from "./channel.ts";

interface FileResult {
  testFilePath: string;
  testExecError?: unknown;
  failureMessage?: string | null;
  testResults: { ancestorTitles: string[]; title: string; status: string; failureMessages: string[] }[];
}

export interface JestCore {
  runCLI(options: object, projects: unknown): Promise<{ results: { testResults: FileResult[] } }>;
}

const STATES: Record<string, TestRecord["state"]> = { passed: "pass", failed: "fail" };

/** Reads what jest's own entry point returns, so no flag or reporter of the user's is replaced. */
export function probeJest(core: JestCore): JestCore {
  const runCLI: JestCore["runCLI"] = async (options, projects) => {
    detach();
    const only = narrowing()?.only;
    const narrowed = only && { _: only, runTestsByPath: true, passWithNoTests: true };
    const outcome = await core.runCLI({ ...options, ...narrowed }, projects);
    safely(() => outcome.results.testResults.forEach(reportFile));
    return outcome;
  };
  return Object.create(core, { runCLI: { value: runCLI, enumerable: true } });
}

function reportFile({ testFilePath: file, testExecError, failureMessage, testResults }: FileResult): void {
  if (testExecError) report({ file, name: "", state: "error", message: failureMessage ?? undefined });
  for (const { ancestorTitles, title, status, failureMessages } of testResults) {
    const name = [...ancestorTitles, title].join(SEPARATOR);
    report({ file, name, state: STATES[status] ?? "skip", message: failureMessages[0] });
  }
}
