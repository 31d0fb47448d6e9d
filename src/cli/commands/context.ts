import { contextFor } from "../../app/context.ts";
import { renderEntry } from "../../context/entry.ts";
import { DojoError } from "../../core/errors.ts";
import { oneLine } from "../../report/paint.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

const DONE = { create: "created", update: "updated", delete: "deleted" };

export async function run(flags: Flags): Promise<number> {
  if (flags.isOn("write") || flags.isOn("check")) return renderFiles(flags, !flags.isOn("check"));
  const lessons = await contextFor(process.cwd(), flags.all("path"), flags.integer("tokens", 1, 10_000_000));
  print(
    flags,
    lessons,
    () => lessons.map((lesson) => renderEntry(lesson).trimEnd()).join("\n\n") || "No proven lesson is in scope.",
  );
  return 0;
}

async function renderFiles(flags: Flags, write: boolean): Promise<number> {
  flags.refuse(["tokens"], "with --write or --check, which read the `context_tokens` setting");
  if (flags.all("path").length > 0)
    throw new DojoError("usage", "The context files are for the whole repository.", "Leave out the paths.");
  const files = await (await import("../../app/context-files.ts")).renderContextFiles(process.cwd(), write);
  const { changes, notices } = files;
  const lines = changes.map(({ path, action }) => `${write ? DONE[action] : `to ${action}`}  ${path}`);
  const summary =
    changes.length === 0 ? ["The context files are up to date."] : write ? [] : ["Run `dojo context --write`."];
  print(flags, files, () => [...lines, ...summary, ...notices].map(oneLine).join("\n"));
  return write || changes.length === 0 ? 0 : 1;
}
