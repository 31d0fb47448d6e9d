import { useMemo } from "preact/hooks";
import { type PatchFile, type PatchLine, parsePatch } from "../../core/parse-patch.ts";
import { Fold, Some } from "./fold.tsx";

const MOST_FILES = 100;
const MOST_OPEN = 10;
const MOST_LINES = 300;
/** The lines of a file's header that say something which its name and its hunks do not. */
const SHOWN_HEADER = /^(?:(?:new|deleted) file mode|(?:old|new) mode|(?:rename|copy) from|GIT binary patch|Binary)/;

export function Diff({ patch }: { patch: string }) {
  const files = useMemo(() => parsePatch(patch), [patch]);
  if (files.length === 0) return <p class="dim">No file was changed.</p>;
  return (
    <Some items={files} most={MOST_FILES} noun="files">
      {(shown) => shown.map((file, at) => <FileDiff key={file.name} file={file} startsOpen={at < MOST_OPEN} />)}
    </Some>
  );
}

function linesOf({ header, hunks }: PatchFile): PatchLine[] {
  const remark = (text: string): PatchLine => ({ kind: "remark", text });
  return [
    ...header.filter((line) => SHOWN_HEADER.test(line)).map(remark),
    ...hunks.flatMap((hunk) => [remark(hunk.header), ...hunk.lines]),
  ];
}

function FileDiff({ file, startsOpen }: { file: PatchFile; startsOpen: boolean }) {
  const lines = useMemo(() => linesOf(file), [file]);
  const total = (wanted: string): number => lines.filter(({ kind }) => kind === wanted).length;
  const summary = (
    <>
      <code>{file.name || "Changed lines"}</code>
      <span class="green">+{total("added")}</span>
      <span class="red">−{total("removed")}</span>
    </>
  );
  return (
    <div class="diff">
      <Fold summary={summary} startsOpen={startsOpen}>
        <Some items={lines} most={MOST_LINES} noun="lines">
          {(shown) =>
            shown.map(({ kind, text, before, after }, at) => (
              <div key={at} class={`line ${kind}`}>
                <span aria-hidden="true">{before}</span>
                <span aria-hidden="true">{after}</span>
                <code>{text}</code>
              </div>
            ))
          }
        </Some>
      </Fold>
    </div>
  );
}
