export const REDACTED = "[redacted]";

/** A stretch of a text that is to be hidden. */
export interface Span {
  start: number;
  end: number;
  /** What stands in its place, if not `REDACTED`. */
  label?: string;
}

export function occurrencesOf(value: string, text: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(value); at >= 0 && value !== ""; at = text.indexOf(value, at + value.length))
    spans.push({ start: at, end: at + value.length });
  return spans;
}

/** In order, with those that overlap made one. */
export function mergeSpans(spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else merged.push({ ...span });
  }
  return merged;
}

export function replaceSpans(text: string, spans: readonly Span[]): string {
  let [replaced, at] = ["", 0];
  for (const { start, end, label = REDACTED } of mergeSpans(spans)) {
    replaced += text.slice(at, start) + label;
    at = end;
  }
  return replaced + text.slice(at);
}

/** The spans of parts that were joined by one character each, as offsets in each part. */
export function spansByPart(parts: readonly string[], spans: readonly Span[]): Span[][] {
  const merged = mergeSpans(spans);
  let [offset, next] = [0, 0];
  return parts.map(({ length }) => {
    const own: Span[] = [];
    for (let span = merged[next]; span && span.start <= offset + length; span = merged[++next]) {
      const [start, end] = [Math.max(span.start - offset, 0), Math.min(span.end - offset, length)];
      if (start < end) own.push({ ...span, start, end });
      if (span.end > offset + length) break;
    }
    offset += length + 1;
    return own;
  });
}
