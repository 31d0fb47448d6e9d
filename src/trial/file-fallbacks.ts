import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Observation } from "../core/evidence.ts";
import { ifPresent } from "../core/files.ts";
import type { TestId } from "../core/test-id.ts";
import { listSome } from "../core/words.ts";
import { emptyFolders } from "../git/status.ts";
import { stateIn } from "../verdict/test-states.ts";
import type { PreparedTrial } from "./context.ts";

// Each returns true if it has changed the realities' files, so that the first pair must run again.

/** Finding them takes two walks of the checkout, so that waits until tests fail on both sides. */
export async function addsEmptyFolders({ context: { realityPair, checkout } }: PreparedTrial): Promise<boolean> {
  if (realityPair.emptyFolders !== undefined) return false;
  realityPair.emptyFolders = (await emptyFolders(checkout.repository)).map((path) => path.replace(/\/$/, ""));
  return realityPair.emptyFolders.length > 0;
}

/** An ignored data file that was written after the patch may come from the patched code, and be why the baseline fails. */
export async function dropsLaterFiles(
  { spec, context }: PreparedTrial,
  failures: readonly TestId[],
  runBaseline: () => Promise<Observation>,
): Promise<boolean> {
  const { realityPair, untrackedFiles, checkout, fallbacks } = context;
  if (failures.length === 0 || realityPair.withheld.length > 0 || spec.inputs.rivals > 1) return false;
  const firstEditMs = spec.diff.files
    .map(({ path }) => ifPresent(() => lstatSync(join(checkout.repository.root, path)))?.mtimeMs ?? Infinity)
    .reduce((first, each) => Math.min(first, each), Infinity);
  const later = untrackedFiles.ignored.dataWrittenSince(firstEditMs);
  if (later.length === 0) return false;
  const recovers = async (withheld: readonly string[]): Promise<boolean> => {
    realityPair.withheld = withheld;
    const run = await runBaseline();
    return failures.some((test) => stateIn(run, test) === "pass");
  };
  // A flaky failure goes away by itself, so it must also come back with the files.
  const isCause = (await recovers(later)) && !(await recovers([]));
  realityPair.withheld = isCause ? later : [];
  if (isCause) {
    const message = `The baseline failed only with ${listSome(later)}, which Git ignores and which is newer than the patch. Both arms ran without that.`;
    fallbacks.notices.push({ code: "later-files", message });
  }
  return isCause;
}
