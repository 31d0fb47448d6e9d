import { replaceSpans, type Span, spansByPart } from "./spans.ts";

/** Git refuses a patch with such a line in a hunk. One that began with a backslash would drop a newline. */
export const DIFFERS = "! What is masked in the next line differs from what was removed.";

interface Line {
  raw: string;
  shown: string;
  hidden: string[];
}

/** Hides spans of a diff. Every line keeps its place and its sign, and a change that the mask would hide is pointed out. */
export function maskDiff(diff: string, spans: readonly Span[]): string {
  if (spans.length === 0) return diff;
  const raws = diff.split("\n");
  const shown: string[] = [];
  let removed = new Removed();
  for (const [at, found] of spansByPart(raws, spans).entries()) {
    const line = maskLine(raws[at] ?? "", found);
    if (/^(?:@@|diff) /.test(line.raw)) removed = new Removed();
    else if (line.raw.startsWith("-")) removed.add(line);
    else if (line.raw.startsWith("+") && removed.hidesChangeTo(line) && shown.at(-1) !== DIFFERS) shown.push(DIFFERS);
    shown.push(line.shown);
  }
  return shown.join("\n");
}

/** The code as it stands in its files, at the same offsets. A minus sign would make a name look like an option. */
export function withoutSigns(diff: string): string {
  return diff.replace(/(?<=\n)[-+]/g, " ");
}

function maskLine(raw: string, found: readonly Span[]): Line {
  // A key with no end would otherwise take the next file's header with it.
  const spans = found
    .filter(({ start }) => start > 0 || /^[-+ ]/.test(raw))
    .map((span) => ({ ...span, start: Math.max(span.start, 1) }))
    .filter(({ start, end }) => start < end);
  return { raw, shown: replaceSpans(raw, spans), hidden: spans.map(({ start, end }) => raw.slice(start, end)) };
}

/** The lines that a hunk has removed so far. */
class Removed {
  readonly #raw = new Set<string>();
  readonly #shown = new Set<string>();
  readonly #hidden = new Set<string>();

  add({ raw, shown, hidden }: Line): void {
    this.#raw.add(raw.slice(1));
    this.#shown.add(shown.slice(1));
    for (const value of hidden) this.#hidden.add(value);
  }

  hidesChangeTo({ raw, shown, hidden }: Line): boolean {
    if (this.#raw.has(raw.slice(1))) return false;
    return (
      this.#shown.has(shown.slice(1)) || (this.#hidden.size > 0 && hidden.some((value) => !this.#hidden.has(value)))
    );
  }
}
