import { applyTrial } from "../../app/apply.ts";
import { count, listSome } from "../../core/words.ts";
import { oneLine, shortId } from "../../report/paint.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  print(flags, await applyTrial(process.cwd(), flags.text("id")), ({ id, verdict, written, removed, untested }) => {
    const trial = `trial ${shortId(id)} (${verdict ?? "unfinished"})`;
    const done =
      written.length + removed.length === 0
        ? `The checkout already holds what ${trial} tested.`
        : `Applied ${trial}: ${count(written.length, "file")} written, ${removed.length} removed. Nothing is staged.`;
    return untested.length === 0
      ? done
      : `${done}\nLeft alone, and no part of the trial: ${oneLine(listSome(untested))}.`;
  });
  return 0;
}
