import { type Paint, painterFor } from "../report/paint.ts";
import type { Flags } from "./flags.ts";

export interface Narrator {
  paint: Paint;
  /** Prints some paragraphs as a demo goes along, unless only JSON is wanted. */
  tell(...blocks: string[]): void;
  typed(line: string): string;
}

export function narratorFor(flags: Flags): Narrator {
  const paint = painterFor(process.stdout);
  return {
    paint,
    tell: (...blocks) => flags.format() === "text" && process.stdout.write(`${blocks.join("\n\n")}\n`),
    typed: (line) => paint("bold", `$ ${line}`),
  };
}
