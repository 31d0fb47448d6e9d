const PASTE_MISTAKES: [sign: RegExp, cause: string][] = [
  [/^[ \t]*(?:```|~~~)/, "a Markdown code fence"],
  [/[\u00a0\u2007\u202f]/, "a no-break space"],
  [/[\u200b\u2060\ufeff]/, "an invisible character"],
  [/[\u2018\u2019\u201c\u201d]/, "a curly quote"],
  [/^(?:<{7}|={7}|>{7})/, "a merge conflict marker"],
];

/** What a web page, a chat or a merge left on a line that a parser refused. The parser's own words seldom name it. */
function pasteMistakeOn(text: string, line: number): string | undefined {
  const typed = text.split("\n", line)[line - 1] ?? "";
  return PASTE_MISTAKES.find(([sign]) => sign.test(typed))?.[1];
}

/** A parser's complaint, in one line, with its likely cause. */
export function syntaxProblem(text: string, line: number, complaint: string): string {
  const mistake = pasteMistakeOn(text, line);
  const problem = (complaint.split("\n")[0] ?? "").replace(/^Invalid TOML document: |\.$/g, "");
  return mistake ? `${problem}; the line has ${mistake}` : problem;
}
