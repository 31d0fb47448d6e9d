import { createInterface } from "node:readline/promises";
import { type Consent, whoIsCalling } from "../app/manage-lessons/actor.ts";
import type { Decision } from "../app/manage-lessons/decide.ts";
import { DojoError, interrupted } from "../core/errors.ts";
import { harmless, painterFor } from "../report/paint.ts";
import type { Flags } from "./flags.ts";

/** The facts are shown even under `--yes`, so that a log tells what was agreed to. */
export function consentFrom(flags: Flags, clearProgress: () => void = () => undefined): Consent {
  return async (question, facts) => {
    clearProgress();
    const paint = painterFor(process.stderr);
    for (const [label, text] of Object.entries(facts)) {
      if (text)
        process.stderr.write(
          `  ${paint("dim", label.padEnd(9))}  ${harmless(text.trimEnd()).replaceAll("\n", `\n${" ".repeat(11)}| `)}\n`,
        );
    }
    if (flags.isOn("yes")) return true;
    if (!process.stdin.isTTY)
      throw new DojoError("needs_person", question, "There is no terminal to ask on. To agree, add --yes.");
    return /^y(?:es)?$/i.test(await ask(`${question} [y/N] `));
  };
}

export async function ask(prompt: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const left = new Promise<never>((_, reject) =>
    lines.once("SIGINT", () => reject(interrupted())).once("close", () => reject(interrupted())),
  );
  left.catch(() => undefined);
  try {
    return (await Promise.race([lines.question(prompt), left])).trim();
  } finally {
    lines.close();
  }
}

export async function decisionOf(flags: Flags): Promise<Decision> {
  const cwd = process.cwd();
  return {
    cwd,
    id: flags.text("lesson") ?? "",
    by: await whoIsCalling(cwd),
    reason: flags.text("reason"),
    consent: consentFrom(flags),
  };
}
