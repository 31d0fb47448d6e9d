import { isUtf8 } from "node:buffer";
import { type HunkPlace, reduceTrial } from "../../app/reduce/reduce.ts";
import { count, listSome } from "../../core/words.ts";
import { painterFor, renderDiff, shortId } from "../../report/paint.ts";
import { renderRows } from "../../report/trial.ts";
import type { Flags } from "../flags.ts";
import { print, wantsExactPatch } from "../output.ts";
import { withProgress } from "../trial-command.ts";

const MOST_PLACES = 20;

/** The patch alone goes to standard output, so that it can be saved or applied. */
export async function run(flags: Flags): Promise<number> {
  const reduction = await withProgress(flags, (options) =>
    reduceTrial({ ...options, id: flags.text("id"), command: flags.command(), sandbox: flags.toggle("sandbox") }),
  );
  const { patch, readable } = reduction;
  // JSON cannot hold bytes that are not UTF-8.
  const data = { ...reduction, patch: isUtf8(patch) ? patch.toString() : readable, readable: undefined };
  if (wantsExactPatch(flags)) process.stdout.write(patch);
  else print(flags, data, (_, paint) => renderDiff(readable, paint).replace(/\n$/, ""));
  const { hunks, kept, unnoticed, trial, confirmed } = reduction;
  const places = (list: HunkPlace[]): string =>
    listSome(
      list.map(({ file, line }) => (line ? `${file}:${line}` : file)),
      MOST_PLACES,
    ) || "none";
  const rows = renderRows(
    [
      ["kept", `${kept.length} of ${count(hunks, "source hunk")}: ${places(kept)}`],
      ["no test notices", places(unnoticed)],
      [
        "its own trial",
        `${trial.verdict}${confirmed ? "" : ", unlike the whole patch"}: dojo show ${shortId(trial.id)}`,
      ],
    ],
    painterFor(process.stderr),
  );
  if (flags.format() === "text") process.stderr.write(`\n${rows.join("\n")}\n`);
  return confirmed ? 0 : 3;
}
