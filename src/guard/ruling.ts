/** From the least strict to the strictest. */
const DECISIONS = ["allow", "advise", "ask", "deny"] as const;
const MOST_SHOWN_CHARACTERS = 80;

export interface Ruling {
  decision: (typeof DECISIONS)[number];
  /** One sentence. */
  reason: string;
  /** A stable id, such as "hardline.wipe". Null where no rule applies. */
  rule: string | null;
}

export function allow(): Ruling {
  return { decision: "allow", reason: "No rule applies.", rule: null };
}

export function ask(rule: string, reason: string): Ruling {
  return { decision: "ask", reason, rule };
}

export function deny(rule: string, reason: string): Ruling {
  return { decision: "deny", reason, rule };
}

/** The first of the strictest. */
export function strictest(rulings: readonly (Ruling | undefined)[]): Ruling {
  const weight = ({ decision }: Ruling): number => DECISIONS.indexOf(decision);
  return rulings.reduce<Ruling>((worst, each) => (each && weight(each) > weight(worst) ? each : worst), allow());
}

/** A part of the command, fit to stand in a reason. */
export function shown(text: string): string {
  const line = text
    .slice(0, 4 * MOST_SHOWN_CHARACTERS)
    .replace(/\s+/g, " ")
    .trim();
  return `\`${line.length > MOST_SHOWN_CHARACTERS ? `${line.slice(0, MOST_SHOWN_CHARACTERS)}...` : line}\``;
}
