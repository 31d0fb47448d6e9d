export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** "a, b, c and 4 more" */
export function listSome(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

export function lastLines(text: string, most: number): string {
  return text.trimEnd().split("\n").slice(-most).join("\n");
}

/** No amount of evidence is shown as certainty. */
export function shownConfidence(confidence: number): number {
  return Number(Math.min(confidence, 0.99).toFixed(2));
}

export function describeConfidence(confidence: number): string {
  return `confidence ${shownConfidence(confidence).toFixed(2)}`;
}

/** As a whole word, so that `process.env` does not mention `.env`. */
export function mentions(text: string, name: string): boolean {
  return new RegExp(`(?<!\\w)${escapeRegExp(name)}(?!\\w)`).test(text);
}

/** A name such as `data` is also a word, so it counts only where a slash stands beside it. */
export function mentionsPath(text: string, path: string): boolean {
  if (/[./]/.test(path)) return mentions(text, path);
  return new RegExp(`/${escapeRegExp(path)}(?![\\w.-])|(?<![\\w.-])${escapeRegExp(path)}/`).test(text);
}
