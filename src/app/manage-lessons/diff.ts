import { digest } from "../../core/digest.ts";
import type { Fix } from "../../core/lesson.ts";
import type { HeldRecord } from "../../core/records.ts";
import type { TrialResult } from "../../core/result.ts";
import { homeOf } from "../../git/locate.ts";
import { ObjectStore } from "../../git/object-store.ts";
import { findRepository } from "../../git/repository.ts";
import { gitBytes, tryGit } from "../../git/run.ts";
import { ofKind } from "../../lesson/status.ts";
import type { Store } from "../../store/open.ts";
import { findTrial, hasTrial } from "../../store/trials.ts";
import { requireTrees } from "../history.ts";

export interface ProvenDiff {
  patch: Buffer;
  /** The files of it that are tests. */
  testFiles: string[];
}

export function diffOfTrial(
  objectStore: ObjectStore,
  { baseline, candidate }: Pick<TrialResult, "baseline" | "candidate">,
): Promise<Buffer> {
  return gitBytes(
    ["diff-tree", "-p", "--binary", "--full-index", baseline.tree, candidate.tree],
    objectStore.options(),
  );
}

/** From the trial that it came from, or else from the copy that its author attached. */
export async function provenDiff(
  store: Store,
  objectStore: ObjectStore,
  fix: Fix,
  records: readonly HeldRecord[],
): Promise<ProvenDiff | undefined> {
  const ids = ofKind(records, "evidence").flatMap(({ body, source }) =>
    source === null ? body.trials.map(({ id }) => id) : [],
  );
  for (const trial of ids.filter((id) => hasTrial(store, id)).map((id) => findTrial(store, id))) {
    const { baseline, candidate, testFiles } = trial.question;
    const isWhole = await requireTrees(objectStore, trial, [baseline.tree, candidate.tree]).then(
      () => true,
      () => false,
    );
    const patch = isWhole && trial.result ? await diffOfTrial(objectStore, trial.result) : undefined;
    if (patch && digest(patch) === fix.digest) return { patch, testFiles };
  }
  const attached = ofKind(records, "diff").find(({ body }) => digest(body.text) === fix.digest)?.body;
  return attached && { patch: Buffer.from(attached.text), testFiles: attached.testFiles };
}

/** Whether the checkout's files hold the fix, though other lines or its tests may have changed since. */
export async function holdsFix(store: Store, root: string, fix: Fix, records: readonly HeldRecord[]): Promise<boolean> {
  // Its objects are in a folder that cannot be written, and a proof could not be kept.
  if (store.memory) return false;
  const repository = await findRepository(root);
  const objectStore = new ObjectStore(repository, homeOf(repository));
  const diff = await provenDiff(store, objectStore, fix, records);
  if (diff === undefined) return false;
  const sourceOnly = excluding(diff.testFiles.filter((path) => !fix.files.includes(path)));
  const fits = async (...flags: string[]): Promise<boolean> => {
    const args = ["apply", "--check", "--whitespace=nowarn", ...sourceOnly, ...flags];
    return (await tryGit(args, objectStore.options({ input: diff.patch }))).exitCode === 0;
  };
  if (!(await fits("--reverse", "-C1"))) return false;
  if (!(await fits())) return true;
  // It fits both ways where similar lines stand elsewhere in a file. Then only the very files that were tested count.
  const hashed = await tryGit(["hash-object", "--", ...fix.files], objectStore.options());
  const ids = hashed.stdout.toString().trim().split("\n");
  return hashed.exitCode === 0 && ids.every((id) => diff.patch.includes(`..${id}`));
}

export function excluding(paths: readonly string[]): string[] {
  return paths.map((path) => `--exclude=${path.replace(/[\\*?[]/g, "\\$&")}`);
}
