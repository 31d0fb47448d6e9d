import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DojoError } from "../../core/errors.ts";
import { isFailing, type TestState } from "../../core/evidence.ts";
import { remove } from "../../core/files.ts";
import { folderOf } from "../../core/paths.ts";
import { scopeOfUnits } from "../../core/run-scope.ts";
import { isWholeUnit, type TestId } from "../../core/test-id.ts";
import { makeFolder } from "../../reality/scan.ts";
import { unitOfTestFile, unitsConcerned } from "../../runners/units.ts";
import type { LoggedProcess, Run, RunOutcome, RunRequest } from "../run-request.ts";
import type { Stage } from "../stage.ts";
import type { HeldOutCheck } from "./held-out-checks.ts";

/** Runs the checks that an agent cannot read, after each run of the command. */
export const stage: Stage = {
  hooks({ spec, context }) {
    const working = new Set<TestId>();
    const reached = new Set<HeldOutCheck>();
    return {
      async run(request, next) {
        const outcome = await next(request);
        if (request.scope && !request.scope.checks.has("held-out")) return outcome;
        const tests = new Map(outcome.observation.tests);
        for (const check of spec.heldOut) {
          const startedAtMs = Date.now();
          try {
            const state = await runCheck(check, { ...request, timeoutMs: spec.inputs.timeoutMs }, next, reached);
            tests.set(check.id, state ?? "error");
          } finally {
            // A reality is in a folder that an agent can read, so nothing of the check may stay there.
            await context.realityPair.scrub(request.side, request.tree, startedAtMs);
          }
        }
        return { ...outcome, observation: { ...outcome.observation, tests } };
      },
      onRun(_, { observation }) {
        for (const { id } of spec.heldOut) if (/^(?:pass|fail)$/.test(observation.tests.get(id) ?? "")) working.add(id);
      },
      report(result, { knownBaseline }) {
        const idle = spec.heldOut.find(({ id }) => !working.has(id));
        if (idle !== undefined && !knownBaseline) throw neverRan(idle);
        return result;
      },
    };
  },
};

/** Undefined if the check could not be run at all. `reached` holds the folders that the command is seen to depend on. */
async function runCheck(
  check: HeldOutCheck,
  request: RunRequest,
  run: Run,
  reached: Set<HeldOutCheck>,
): Promise<TestState | undefined> {
  const { command, folder } = check;
  const units = folder && unitsOf(folder.files);
  const runWith = (place: (from: string, to: string) => void): Promise<RunOutcome> =>
    run({
      ...request,
      command,
      withoutFaults: true,
      reveals: folder ? [] : check.paths,
      scope: units && scopeOfUnits(units),
      addFiles(root) {
        for (const file of folder?.files ?? []) {
          makeFolder(root, folderOf(file), "replace");
          remove(join(root, file));
          place(join(folder?.path ?? "", file), join(root, file));
        }
      },
    });
  const exitCodeOf = ({ processes }: RunOutcome): number | null => (processes[0] as LoggedProcess).run.exitCode;
  const outcome = await runWith(copyFileSync);
  const [exitCode, { tests }] = [exitCodeOf(outcome), outcome.observation];
  if (exitCode === 126 || exitCode === 127) return undefined;
  if (folder && [...tests.keys()].some(({ unit }) => unit !== "")) return stateOfFiles(tests, folder.files);
  // With no result by file, a pass may be the visible tests' alone. Files that cannot be parsed must then fail it.
  if (folder && exitCode === 0 && !reached.has(check)) {
    if (exitCodeOf(await runWith((_, to) => writeFileSync(to, ")(\n"))) === 0) throw neverRan(check);
    reached.add(check);
  }
  return exitCode === 0 ? "pass" : "fail";
}

function neverRan({ id }: HeldOutCheck): DojoError {
  const hint = "Check that its path exists, and that the test command would find its files.";
  return new DojoError("holdout", `Held-out ${id.name} ran no test.`, hint);
}

/** Helpers beside the test files must not be run as tests. */
function unitsOf(files: readonly string[]): string[] | undefined {
  const units = files.flatMap((file) => unitOfTestFile(file) ?? []);
  return units.length > 0 ? units : undefined;
}

/** Only the held-out files count, so a visible test that fails does not fail the check. */
function stateOfFiles(tests: ReadonlyMap<TestId, TestState>, files: readonly string[]): TestState | undefined {
  const reporting = new Set([...tests.keys()].map(({ unit }) => unit));
  const units = new Set(files.flatMap((file) => unitsConcerned(file, reporting) ?? []));
  const own = [...tests].filter(([test]) => units.has(test.unit));
  if (own.some(([, state]) => isFailing(state))) return "fail";
  return own.some(([test, state]) => state === "pass" && (!isWholeUnit(test) || own.length === 1)) ? "pass" : undefined;
}
