import type { Arg, Piece } from "./arg.ts";

/** A glob for all that a word may stand for: what is unknown becomes `*`, and quoted wildcards are escaped. */
export function globOf({ pieces }: Arg): string {
  return pieces.map(globOfPiece).join("");
}

function globOfPiece(piece: Piece): string {
  if (piece.kind === "found") return `${globOf(piece.search.root)}/*`;
  if (piece.kind === "plain") return escapeGlob(piece.text);
  // An extended glob, such as !(a|b), is taken to match anything.
  return piece.kind === "glob" && !piece.text.endsWith(")") ? piece.text : "*";
}

export function escapeGlob(text: string): string {
  return text.replace(/[*?[\\]/g, "\\$&");
}

/** The one text that a glob matches, unless it has wildcards. */
export function literalOf(glob: string): string | undefined {
  return /[*?[]/.test(glob.replace(/\\./gs, "")) ? undefined : glob.replace(/\\(.)/gs, "$1");
}

/** As fnmatch with no flags. It goes back only to the last star, where a regular expression could take for ever. */
export function matchesGlob(glob: string, text: string): boolean {
  const tokens = glob.match(/\\.|\[[^\]]{1,64}\]|./gs) ?? [];
  let [token, at, star, resumeAt] = [0, 0, -1, 0];
  while (at < text.length) {
    if (tokens[token] === "*") [star, resumeAt] = [token++, at];
    else if (matchesCharacter(tokens[token] ?? "", text.charAt(at))) [token, at] = [token + 1, at + 1];
    else if (star < 0) return false;
    else [token, at] = [star + 1, ++resumeAt];
  }
  return tokens.slice(token).every((rest) => rest === "*");
}

function matchesCharacter(token: string, character: string): boolean {
  if (token.length < 3) return token === "?" || token.at(-1) === character;
  const isNegated = token[1] === "!" || token[1] === "^";
  const ranges = token.slice(isNegated ? 2 : 1, -1).match(/.-.|./gs) ?? [];
  return ranges.some((range) => range.charAt(0) <= character && character <= range.slice(-1)) !== isNegated;
}
