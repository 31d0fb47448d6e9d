import { lstatSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { DojoError } from "../core/errors.ts";
import { ifPresent, readText, writeAtomically } from "../core/files.ts";
import { findRepository } from "../git/repository.ts";
import { REPORT_START, renderPage } from "../report/html.ts";
import type { PageSubject, Report } from "../report/page-data.ts";
import { trialDetail } from "./detail.ts";
import type { LessonViewer } from "./manage-lessons/browse.ts";
import { explainLesson } from "./manage-lessons/why.ts";
import { pageAssets } from "./page-assets.ts";
import { withoutOwnFolders } from "./report-paths.ts";
import { solveDetail } from "./solve/detail.ts";

/** A lesson that is verified every night gathers trials without end. */
const MOST_TRIALS = 10;

interface Found {
  subject: PageSubject;
  answer: unknown;
  /** The trials behind it, the most telling first. */
  trials: (string | null | undefined)[];
}

export interface WrittenReport {
  subject: PageSubject;
  file: string;
  bytes: number;
}

/** Writes the review page with one trial, solve or lesson in it. With no id, that is the latest thing that was run. */
export async function writeReport(
  viewer: LessonViewer,
  id: string | undefined,
  output: string,
): Promise<WrittenReport> {
  const file = resolve(viewer.cwd, output);
  requireRoomFor(file, output);
  const { subject, answer, trials } = await findSubject(viewer, id);
  const answers: Report["answers"] = { [subject]: answer };
  for (const trial of [...new Set(trials.flatMap((each) => each ?? []))].slice(0, MOST_TRIALS))
    answers[`trials/${trial}`] = await ifKnown(trialDetail(viewer.cwd, trial));
  const report = { subject, writtenAt: new Date().toISOString(), answers };
  const html = renderPage(pageAssets(), withoutOwnFolders(report, await findRepository(viewer.cwd)));
  writeAtomically(file, html);
  return { subject, file, bytes: Buffer.byteLength(html) };
}

function requireRoomFor(file: string, typed: string): void {
  if (!ifPresent(() => statSync(dirname(file)))?.isDirectory())
    throw new DojoError("usage", `There is no folder ${dirname(typed)}.`, "Make it, or give another --output.");
  const present = ifPresent(() => lstatSync(file));
  if (present && !(present.isFile() && readText(file)?.startsWith(REPORT_START)))
    throw new DojoError(
      "would_overwrite",
      `${typed} exists, and is not an earlier report.`,
      "Give another --output, or remove it.",
    );
}

async function findSubject(viewer: LessonViewer, id: string | undefined): Promise<Found> {
  if (id === undefined) return (await findSolve(viewer, id)) ?? findTrial(viewer, id);
  const finds = [findSolve(viewer, id), findTrial(viewer, id), findLesson(viewer, id)];
  const [found, other] = (await Promise.all(finds.map(ifKnown))).flatMap((each) => each ?? []);
  if (found && !other) return found;
  throw new DojoError(
    "unknown_trial",
    `No one trial, solve or lesson has an id that starts with "${id}".`,
    "`dojo log`, `dojo log --solves` and `dojo lesson list` list the ids.",
  );
}

async function findTrial({ cwd }: LessonViewer, id: string | undefined): Promise<Found> {
  const detail = await trialDetail(cwd, id);
  return { subject: `trials/${detail.id}`, answer: detail, trials: [detail.result?.storm?.control.id] };
}

async function findSolve({ cwd }: LessonViewer, id: string | undefined): Promise<Found | undefined> {
  const detail = await solveDetail(cwd, id, true);
  if (detail === undefined) return undefined;
  const trials = [detail.trial?.id, ...detail.proposals.map(({ trial }) => trial).reverse()];
  return { subject: `solves/${detail.id}`, answer: detail, trials };
}

async function findLesson(viewer: LessonViewer, id: string): Promise<Found> {
  const lesson = await explainLesson(viewer, id);
  // The page reads runs from a trial's own answer, so here they would only double the file.
  const answer = { ...lesson, trials: lesson.trials.map((trial) => ({ ...trial, runs: null })) };
  const own = lesson.trials.filter(({ result }) => result !== null).map((trial) => trial.id);
  const basis = own.find((trial) => trial === lesson.basis?.trial);
  return { subject: `lessons/${lesson.id}`, answer, trials: [basis, ...own.reverse()] };
}

function ifKnown<T>(finding: Promise<T>): Promise<T | undefined> {
  return finding.catch((error: unknown) => {
    if (error instanceof DojoError && /^unknown_(?:trial|lesson)$/.test(error.code)) return undefined;
    throw error;
  });
}
