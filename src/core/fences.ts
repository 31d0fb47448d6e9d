/** Backticks that the line cannot close, for Markdown's inline code. */
export function ticksAround(line: string): string {
  const longest = (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(longest + 1);
}

/** A Markdown code block that the text cannot close. */
export function fenced(text: string, language: string): string {
  const fence = ticksAround(text).padEnd(3, "`");
  return `${fence}${language}\n${text}\n${fence}`;
}
