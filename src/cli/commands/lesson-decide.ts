import { promoteLesson, purgeLesson, retireLesson } from "../../app/manage-lessons/decide.ts";
import { listSome } from "../../core/words.ts";
import { renderLesson } from "../../report/lessons.ts";
import type { Row } from "../../report/trial.ts";
import { decisionOf } from "../consent.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

const REWRITE: Row = ["next", "dojo context --write, and dojo sync"];

export async function promote(flags: Flags): Promise<number> {
  print(flags, await promoteLesson(await decisionOf(flags)), (lesson, paint) => renderLesson(lesson, paint, [REWRITE]));
  return 0;
}

export async function retire(flags: Flags): Promise<number> {
  print(flags, await retireLesson(await decisionOf(flags)), (lesson, paint) => renderLesson(lesson, paint, [REWRITE]));
  return 0;
}

export async function purge(flags: Flags): Promise<number> {
  const shared: Row[] = [
    ["next", "dojo sync, which takes it out of the remote's history and has every clone erase it"],
    ["note", "Others may have read it. If it held a secret, change that secret."],
  ];
  print(flags, await purgeLesson(await decisionOf(flags)), (lesson, paint) => {
    const files: Row[] = lesson.contextFiles.length > 0 ? [["commit", listSome(lesson.contextFiles)]] : [];
    return renderLesson(lesson, paint, [...files, ...(lesson.wasShared ? shared : [])]);
  });
  return 0;
}
