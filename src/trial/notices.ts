import { lstatSync } from "node:fs";
import { join } from "node:path";
import { OWN_FIXTURES, SETTINGS_PATH } from "../config/paths.ts";
import { CELLS } from "../core/cells.ts";
import { DojoError } from "../core/errors.ts";
import { ifPresent } from "../core/files.ts";
import type { Notice } from "../core/result.ts";
import { isExtraCheck, WHOLE_COMMAND } from "../core/test-id.ts";
import { listSome } from "../core/words.ts";
import type { Change } from "../git/trees.ts";
import { changedSince } from "../reality/watch.ts";
import { runnersOf } from "../runners/index.ts";
import { hasLaterSteps, namesRunner } from "../runners/output-patterns.ts";
import type { Caveats } from "../verdict/rules.ts";
import { listTests } from "../verdict/test-lists.ts";
import { summaryOf } from "../verdict/test-states.ts";
import { failsAlready, nothingPasses, type TrialState, wholeRunsOf } from "../verdict/trial-state.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { blindSpots } from "./blind-spots.ts";
import type { PreparedTrial, PreparedTrials } from "./context.ts";
import { leftOutNotices } from "./left-out.ts";
import type { RealityPair } from "./reality-pair.ts";
import type { CellFailure } from "./run-cell.ts";
import type { SandboxFailures } from "./sandbox-failures.ts";
import type { TrialSpec } from "./spec.ts";
import { noteUninstalled, uninstallable } from "./uninstallable.ts";

/** What the realities could not reproduce of the change. It reads them before any run has. */
export async function openingNotices({ spec, context }: PreparedTrial): Promise<Notice[]> {
  const { checkout, realityPair } = context;
  const notices: Notice[] = [];
  const add = (code: Notice["code"], subjects: string[], say: (listed: string) => string): void => {
    if (subjects.length > 0) notices.push({ code, message: say(listSome(subjects)) });
  };
  add(
    "settings-from-baseline",
    spec.overruled,
    (names) =>
      `Your change to the ${names} setting counts once it is in the baseline: a patch cannot choose how it is tested.`,
  );
  add(
    "sparse",
    outsideSparseCheckout(checkout, spec, realityPair),
    (paths) => `Not tested, being outside your sparse checkout: ${paths}.`,
  );
  const uninstalled = await uninstallable(checkout, spec, realityPair);
  noteUninstalled(realityPair, uninstalled);
  add(
    "dependencies-differ",
    uninstalled.map(({ path }) => path),
    (paths) =>
      `The patch changes dependencies in ${paths}, but both arms used the ones you have installed. Put an install command in the \`setup\` setting to test that change.`,
  );
  return [...notices, ...(await blindSpots(checkout, spec, realityPair))];
}

export function leftOutHint(leftBehind: readonly string[]): string {
  const leftOut =
    leftBehind.length === 0 ? "" : `Realities leave out these ignored paths: ${listSome(leftBehind, 8)}. `;
  return `${leftOut}If the command needs a build, name it in the \`setup\` setting; \`carry\` brings in other ignored files.`;
}

export async function closingNotices(
  { spec, context }: PreparedTrial,
  state: TrialState,
  failures: ReadonlyMap<string, CellFailure>,
  sandbox: SandboxFailures | undefined,
): Promise<Notice[]> {
  const { leftBehind } = context.untrackedFiles;
  const notices = await leftOutNotices({ spec, context }, state, failures);
  const whole = CELLS.flatMap((cell) => wholeRunsOf(state, cell));
  const { stillFailing, fixed } = listTests(state);
  const isShared = !state.underFaults && stillFailing.length > 0 && whole.every((run) => !run.succeeded);
  const canIgnore = stillFailing.every(
    (test) => test !== WHOLE_COMMAND && !isExtraCheck(test) && failsAlready(state, test),
  );
  if (sandbox) notices.push(sandbox.notice);
  if (!state.underFaults && !state.contest && stillFailing.length > 0 && canIgnore && !nothingPasses(state)) {
    const message = "With --ignore-existing, a test that already fails without the patch is reported and not judged.";
    notices.push({ code: "already-failing", message });
  } else if (isShared && fixed.length === 0 && sandbox?.lacks === undefined) {
    notices.push({ code: "both-failed", message: `Both sides fail. ${leftOutHint(leftBehind)}` });
  }
  const { junit } = spec.settings;
  if (
    whole.every((run) => summaryOf(run).units.size === 0) &&
    whole.some(({ succeeded }) => succeeded) &&
    (junit || namesRunner(spec.resolved))
  ) {
    const cause = junit
      ? `The command wrote no JUnit results at ${junit}`
      : "Each test's result could not be collected";
    notices.push({ code: "exit-code-only", message: `${cause}, so the verdict goes by the exit code.` });
  }
  return notices;
}

/** Settings that came with the patch may judge it only where they do not displace or alter the baseline's own tests. */
export function caveatsOf({ spec, context }: PreparedTrial, notices: readonly Notice[]): Caveats {
  const { realities } = context.realityPair;
  const withPatch = spec.diff.files.some(({ path }) => path === SETTINGS_PATH) ? spec.uncommitted : [];
  const suspect = { command: spec.displacesUsual, setup: realities.new.setupEditsFiles };
  const isLikely =
    spec.resolved.scripts.size > 0 || runnersOf(spec.resolved.calls).some(({ isStandard }) => isStandard);
  const has = (code: Notice["code"]): boolean => notices.some((notice) => notice.code === code);
  return {
    obstacles: context.realityPair.obstacles,
    hasLaterSteps: hasLaterSteps(spec.resolved),
    guess: spec.inputs.guessed ? (isLikely ? "likely" : "doubtful") : undefined,
    lacksFiles: has("newly-needed-left-out")
      ? "new failures"
      : has("needed-left-out")
        ? "shared failures or skips"
        : undefined,
    mayMissChange: has("blind-spot"),
    ownSetting:
      (["command", "setup"] as const).find((name) => suspect[name] && withPatch.includes(name)) ??
      spec.fixtures?.displacing
        .map((name) => `${OWN_FIXTURES}/${name}.toml`)
        .find((path) => spec.diff.files.some((change) => change.path === path)),
  };
}

/** What concerns every rival candidate. */
export async function checkoutNotices(trials: PreparedTrials): Promise<Notice[]> {
  const { checkout, untrackedFiles } = trials[0].context;
  const ranPortable = trials.some(({ context }) => context.realityPair.ranPortable);
  const isolation = ranPortable ? "portable" : "mounted";
  const changed = await changedSince(checkout.stamp, checkout.repository, untrackedFiles, isolation);
  if (changed.length === 0) return checkout.notices;
  const message =
    isolation === "mounted"
      ? `Your dependencies changed during the trial, and its runs may have seen that: ${listSome(changed)}.`
      : `Your checkout changed during the trial: ${listSome(changed)}. Unless that was you, the command wrote there by an absolute path.`;
  return [{ code: "checkout-changed", message }, ...checkout.notices];
}

function outsideSparseCheckout({ snapshot }: Checkout, { diff }: TrialSpec, { realities }: RealityPair): string[] {
  if (snapshot.absent.length === 0) return [];
  const isAbsent = (change: Change): boolean =>
    ifPresent(() => lstatSync(join(realities[change.new ? "new" : "old"].slot.root, change.path))) === undefined;
  const absent = diff.files.filter(isAbsent).map(({ path }) => path);
  if (absent.length < diff.files.length) return absent;
  const hint = "Add their folders with `git sparse-checkout add`.";
  throw new DojoError("sparse", `Every changed file is outside your sparse checkout: ${listSome(absent)}.`, hint);
}
