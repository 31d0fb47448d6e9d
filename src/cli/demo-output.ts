import { type Paint, painterFor } from "../report/paint.ts";
import type { Flags } from "./flags.ts";

export interface DemoOutput {
  paint: Paint;
  /** Prints some paragraphs as a demo goes along, unless only JSON is wanted. */
  tell(...blocks: string[]): void;
  typed(line: string): string;
}

export function demoOutputFor(flags: Flags): DemoOutput {
  const paint = painterFor(process.stdout);
  return {
    paint,
    tell: (...blocks) => flags.format() === "text" && process.stdout.write(`${blocks.join("\n\n")}\n`),
    typed: (line) => paint("bold", `$ ${line}`),
  };
}
