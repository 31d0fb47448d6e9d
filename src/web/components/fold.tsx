import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface FoldProps {
  summary: ComponentChildren;
  startsOpen?: boolean;
  children: ComponentChildren;
}

/** What is folded away is not drawn, so a thousand steps or files cost little. */
export function Fold({ summary, startsOpen = false, children }: FoldProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary data-row>{summary}</summary>
      {isOpen && children}
    </details>
  );
}

interface SomeProps<T> {
  items: readonly T[];
  most: number;
  noun: string;
  children(shown: readonly T[]): ComponentChildren;
}

/** The first of many, and a button for the rest. */
export function Some<T>({ items, most, noun, children }: SomeProps<T>) {
  const [isWhole, setWhole] = useState(false);
  return (
    <>
      {children(isWhole ? items : items.slice(0, most))}
      {!isWhole && items.length > most && (
        <button type="button" class="more" onClick={() => setWhole(true)}>
          Show all {items.length.toLocaleString("en")} {noun}
        </button>
      )}
    </>
  );
}
