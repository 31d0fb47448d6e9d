export const MOST_CHARACTERS = 500_000;
/** Groups, substitutions, wrappers and function calls inside one another. */
export const MOST_NESTING = 40;
/** Loops, braces and variables multiply a line, so what it expands to has limits of its own. */
const MOST_WORDS = 50_000;
const MOST_EXPANDED_CHARACTERS = 8 * MOST_CHARACTERS;
/** The parser scans ahead from each of these before any other limit is met. */
const MOST_OPENINGS = 10_000;

export const TOO_LONG = `is longer than ${MOST_CHARACTERS} characters`;
export const TOO_DEEP = `nests more than ${MOST_NESTING} levels deep`;
const TOO_WIDE = "expands to too much text";

export class LimitReached extends Error {}

export function withinLimits(script: string): string {
  if (script.split(/[$<>]\(|<</, MOST_OPENINGS + 2).length <= MOST_OPENINGS + 1) return script;
  throw new LimitReached(`has more than ${MOST_OPENINGS} substitutions and here-documents`);
}

/** The work that one line may cost. */
export class ReadingBudget {
  #words = MOST_WORDS;
  #characters = MOST_EXPANDED_CHARACTERS;

  spend(words: number, characters = 0): void {
    this.#words -= words;
    this.#characters -= characters;
    if (this.#words < 0 || this.#characters < 0) throw new LimitReached(TOO_WIDE);
  }
}
