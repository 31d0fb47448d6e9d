import { useMemo } from "preact/hooks";
import { Fold, Some } from "./fold.tsx";
import { type DiffFile, readDiff } from "./read-diff.ts";

const MOST_FILES = 100;
const MOST_OPEN = 10;
const MOST_LINES = 300;

export function Diff({ patch }: { patch: string }) {
  const files = useMemo(() => readDiff(patch), [patch]);
  if (files.length === 0) return <p class="dim">No file was changed.</p>;
  return (
    <Some items={files} most={MOST_FILES} noun="files">
      {(shown) => shown.map((file, at) => <FileDiff key={file.name} file={file} startsOpen={at < MOST_OPEN} />)}
    </Some>
  );
}

function FileDiff({ file: { name, lines }, startsOpen }: { file: DiffFile; startsOpen: boolean }) {
  const total = (wanted: string): number => lines.filter(({ kind }) => kind === wanted).length;
  const summary = (
    <>
      <code>{name || "Changed lines"}</code>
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
