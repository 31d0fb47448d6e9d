import { hostname } from "node:os";
import { join } from "node:path";
import { fixtureTexts } from "../chaos/library.ts";
import { OWN_FIXTURES } from "../config/paths.ts";
import { mapCells } from "../core/cells.ts";
import { shortDigest } from "../core/digest.ts";
import { DojoError } from "../core/errors.ts";
import { nameOf } from "../core/paths.ts";
import type { Notice } from "../core/result.ts";
import { listSome } from "../core/words.ts";
import { filesOf } from "../git/reader.ts";
import { tryGit } from "../git/run.ts";
import { editTree, listTree } from "../git/trees.ts";
import { REDACTED, type Redact } from "../process/redact.ts";
import { HOLDS_VARIABLES } from "../process/secrets.ts";
import { localPaths } from "../reality/local-paths.ts";
import { classifyUntracked } from "../reality/untracked-files.ts";
import { commandLine } from "../shell/quote.ts";
import { pairsBetween } from "../store/evidence.ts";
import type { RunOptions, TrialSpec } from "../trial/spec.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { redactorFor } from "../workspace/secrets.ts";
import { type RemoteRequest, treesOf } from "./request-schema.ts";

const RUN_HERE = "Run this trial without --remote.";

/** What is sent to a worker for the candidates of one trial, and what is not. */
export interface UploadPlan {
  project: string;
  /** The `.env` files that Git tracks, which are cut from every tree that travels. */
  withheld: string[];
  notices: Notice[];
  redact: Redact;
}

export async function planUpload(checkout: Checkout, { inputs, settings }: TrialSpec): Promise<UploadPlan> {
  const { repository, snapshot, reader, objectStore } = checkout;
  const isTracked = async (path: string): Promise<boolean> =>
    (await filesOf(reader, snapshot.tree).id(path)) !== undefined;
  const { carried } = await classifyUntracked(repository, snapshot.leftOut, isTracked, settings.carry);
  const paths = (await listTree(objectStore, inputs.baseline.tree)).map(({ path }) => path);
  const withheld = paths.filter(isEnvFile);
  const attributes = await Promise.all(
    paths.filter((path) => nameOf(path) === ".gitattributes").map(filesOf(reader, inputs.baseline.tree).text),
  );
  const left = [
    ...withheld,
    ...carried,
    ...(attributes.some((text) => /^[^#\n]*\sfilter=lfs\b/m.test(text ?? "")) ? ["the contents of Git LFS files"] : []),
  ];
  const origin = (await tryGit(["config", "remote.origin.url"], { cwd: repository.root })).stdout.toString();
  // Clones of one origin share a repository on the worker, whatever token their URL holds.
  const identity = origin.replace(/\/\/[^/]*@/, "//") || `${hostname()} ${repository.commonDir}`;
  return {
    project: shortDigest(`${repository.objectFormat} ${identity}`),
    withheld,
    notices: left.length === 0 ? [] : [{ code: "not-sent", message: `The worker ran without ${listSome(left)}.` }],
    redact: redactorFor(repository.root, [...carried, ...snapshot.variableFiles]),
  };
}

export async function requestFor(
  checkout: Checkout,
  spec: TrialSpec,
  { project, withheld, redact }: UploadPlan,
  { newId, isolation, budgetMs }: RunOptions & { newId: string },
): Promise<RemoteRequest> {
  const { inputs, settings, fixtures, overruled, uncommitted, displacesUsual } = spec;
  const { baseline, candidate, cells, testFiles, command, folder, seed, repeat, timeoutMs, rivals } = inputs;
  await requirePortable(spec, redact);
  const cuts = withheld.map((path) => ({ path, entry: undefined }));
  const cut = new Map<string, string>();
  for (const tree of treesOf(inputs)) cut.set(tree, await editTree(checkout.objectStore, tree, cuts));
  const sent = (tree: string): string => cut.get(tree) as string;
  const { setup, tests, known_failing, junit, variables } = settings;
  const onDisk = fixtureTexts(join(checkout.repository.root, OWN_FIXTURES));
  return {
    trial: newId,
    project,
    question: {
      baseline: { label: baseline.label, tree: sent(baseline.tree) },
      candidate: { label: candidate.label, tree: sent(candidate.tree) },
      cells: mapCells((cell) => sent(cells[cell])),
      ...{ testFiles, command, folder, seed, repeat, timeoutMs, rivals },
      metric: inputs.metric,
      sandbox: inputs.sandbox,
      ignoreExisting: inputs.ignoreExisting,
      guessed: inputs.guessed,
    },
    settings: { setup, tests, known_failing, junit, variables },
    overruled,
    uncommitted,
    displacesUsual,
    chaos: fixtures?.asked ?? [],
    fixtures: Object.fromEntries([...onDisk].filter(([name]) => fixtures?.own.includes(name))),
    isolation: isolation ?? settings.isolation,
    budgetMs,
    earlier: pairsBetween(checkout.store, baseline.tree, candidate.tree),
  };
}

/** Leaving any of these behind would change the question without saying so. */
async function requirePortable(
  { inputs, settings, heldOut, fixtures, diff }: TrialSpec,
  redact: Redact,
): Promise<void> {
  if (heldOut.length > 0) throw new DojoError("holdout", "Held-out checks never leave this machine.", RUN_HERE);
  if (settings.services?.length) throw new DojoError("remote", "Workers do not start `services`.", RUN_HERE);
  const changed = diff.files.map(({ path }) => path).filter(isEnvFile);
  if (changed.length > 0)
    throw new DojoError("remote", `The patch changes ${listSome(changed)}, and .env files do not travel.`, RUN_HERE);
  const texts = {
    "The command": commandLine(inputs.command),
    "The `setup` setting": commandLine(settings.setup ?? ""),
    "A --chaos parameter": fixtures?.asked.join(" ") ?? "",
  };
  for (const [subject, text] of Object.entries(texts)) {
    if ((await redact(text)).includes(REDACTED))
      throw new DojoError("remote", `${subject} holds a secret, and secrets do not travel.`, RUN_HERE);
  }
}

/** As a snapshot tells them, so that `.env.example` is none. */
function isEnvFile(path: string): boolean {
  return HOLDS_VARIABLES.test(nameOf(path)) && localPaths([])(nameOf(path));
}
