import { copyFileSync, existsSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { shortDigest } from "../../core/digest.ts";
import { DojoError } from "../../core/errors.ts";
import {
  fileOfTest,
  HELD_OUT,
  isFailing,
  isWholeFile,
  nameOfTest,
  type TestState,
  testId,
} from "../../core/evidence.ts";
import { remove } from "../../core/files.ts";
import { expandHome } from "../../core/home.ts";
import { folderOf, isWithin } from "../../core/paths.ts";
import type { Command } from "../../core/result.ts";
import type { Repository } from "../../git/repository.ts";
import { makeFolder } from "../../reality/scan.ts";
import { unitsConcerned } from "../../runners/units.ts";
import { callsIn } from "../../shell/calls.ts";
import type { Executed, Execution, Executor } from "../executor.ts";

/** Known to the rest of Dojo only by its number. Its text, its tests' names and its output go nowhere. */
export interface HeldOutCheck {
  id: string;
  digest: string;
  /** Absent for a folder of tests, which the trial's own command runs. */
  command?: Command;
  folder?: { path: string; files: string[] };
  /** Where it is kept. A sandbox hides that from every other run. */
  paths: string[];
  /** The command has been seen to depend on the folder's files. */
  reached?: boolean;
}

export function heldOutChecks(entries: readonly string[], { root, commonDir }: Repository): HeldOutCheck[] {
  return entries.map((entry, at) => {
    const name = `check ${at + 1}`;
    const id = testId(HELD_OUT, name);
    const pathOf = (text: string): string => resolve(root, expandHome(text));
    const path = pathOf(entry);
    if (!existsSync(path)) {
      const scripts = callsIn(entry)
        .flatMap(({ args }) => args.map(pathOf))
        .filter((file) => !isWithin(file, root) && existsSync(file));
      return {
        id,
        command: entry,
        paths: scripts,
        digest: digestOf(
          entry,
          scripts.filter((file) => statSync(file).isFile()),
        ),
      };
    }
    if (isWithin(realpathSync(path), root) && !isWithin(realpathSync(path), commonDir)) {
      throw new DojoError(
        "holdout",
        `Held-out ${name} is inside the checkout, where an agent can read it.`,
        "Move it to a folder outside.",
      );
    }
    const stats = statSync(path);
    if (stats.isFile())
      return {
        id,
        paths: [path],
        command: stats.mode & 0o111 ? [path] : ["/bin/sh", path],
        digest: digestOf("", [path]),
      };
    const files = readdirSync(path, { recursive: true, encoding: "utf8" })
      .filter((file) => statSync(join(path, file)).isFile())
      .sort();
    if (files.length === 0)
      throw new DojoError(
        "holdout",
        `The folder of held-out ${name} is empty.`,
        "Put test files in it, laid out as in the repository.",
      );
    return {
      id,
      paths: [path],
      folder: { path, files },
      digest: digestOf(
        files.join("\n"),
        files.map((file) => join(path, file)),
      ),
    };
  });
}

/** Undefined if the check could not be run at all. */
export async function runHeldOut(
  check: HeldOutCheck,
  executor: Executor,
  execution: Execution,
): Promise<TestState | undefined> {
  const { command, folder } = check;
  const runWith = (place: (from: string, to: string) => void): Promise<Executed> =>
    executor.execute({
      ...execution,
      command,
      calm: true,
      reveals: folder ? [] : check.paths,
      only: folder && unitsOf(folder.files),
      before: (root) => {
        for (const file of folder?.files ?? []) {
          makeFolder(root, folderOf(file), "replace");
          remove(join(root, file));
          place(join(folder?.path ?? "", file), join(root, file));
        }
      },
    });
  const executed = await runWith(copyFileSync);
  const { exitCode } = executed.run;
  if (exitCode === 126 || exitCode === 127) return undefined;
  if (folder && [...executed.tests.keys()].some((test) => fileOfTest(test) !== ""))
    return stateOfFiles(executed, folder.files);
  // With no result by file, a pass may be the visible tests' alone. Files that cannot be parsed must then fail it.
  if (folder && exitCode === 0 && !check.reached) {
    if ((await runWith((_, to) => writeFileSync(to, ")(\n"))).run.exitCode === 0) throw neverRan(check);
    check.reached = true;
  }
  return exitCode === 0 ? "pass" : "fail";
}

export function neverRan({ id }: HeldOutCheck): DojoError {
  const hint = "Check that its path exists, and that the test command would find its files.";
  return new DojoError("holdout", `Held-out ${nameOfTest(id)} ran no test.`, hint);
}

/** The files that look like tests, or for Go their packages. Helpers beside them must not be run as tests. */
function unitsOf(files: readonly string[]): string[] | undefined {
  const tests = files.filter((file) => /(?:^|[/._-])(?:test|spec)[._-][^/]*$|^tests\/[^/]+\.rs$/.test(file));
  return tests.length === 0
    ? undefined
    : tests.map((file) => (file.endsWith("_test.go") ? folderOf(file) || "." : file));
}

/** Only the held-out files count, so a visible test that fails does not fail the check. */
function stateOfFiles({ tests }: Executed, files: readonly string[]): TestState | undefined {
  const reporting = new Set([...tests.keys()].map(fileOfTest));
  const units = new Set(files.flatMap((file) => unitsConcerned(file, reporting) ?? []));
  const own = [...tests].filter(([test]) => units.has(fileOfTest(test)));
  if (own.some(([, state]) => isFailing(state))) return "fail";
  return own.some(([test, state]) => state === "pass" && (!isWholeFile(test) || own.length === 1)) ? "pass" : undefined;
}

function digestOf(text: string, files: readonly string[]): string {
  return shortDigest(Buffer.concat([Buffer.from(text), ...files.map((file) => readFileSync(file))]));
}
