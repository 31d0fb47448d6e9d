import { ALLOW_REWRITE, type SyncResult, syncLessons } from "../../app/sync.ts";
import { lessonLabel } from "../../core/lesson.ts";
import { listSome } from "../../core/words.ts";
import { renderSync } from "../../report/lessons.ts";
import { oneLine } from "../../report/paint.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  const request = {
    remote: flags.text("remote"),
    push: flags.toggle("push"),
    sign: flags.toggle("sign"),
    dryRun: flags.isOn("dry-run"),
  };
  print(flags, await syncLessons({ cwd: process.cwd(), ...request }), (synced, paint) =>
    [renderSync(synced, paint), ...purgeNotes(synced).map(oneLine)].join("\n"),
  );
  return 0;
}

function purgeNotes({ remote, purges: { removed, remaining, refusal }, contextFiles }: SyncResult): string[] {
  const named = (ids: string[]): string => listSome(ids.map(lessonLabel));
  const remedy = refusal ? `${refusal} ${ALLOW_REWRITE}` : "A sync that pushes will rewrite it.";
  return [
    removed.length > 0 && `Rewrote the history on ${remote} without purged ${named(removed)}.`,
    remaining.length > 0 && `The history on ${remote} still holds purged ${named(remaining)}. ${remedy}`,
    contextFiles.length > 0 && `A purged lesson was in the context files. Commit ${listSome(contextFiles)}.`,
  ].filter((note) => note !== false);
}
