import type { RunRecord, TrialInputs } from "../core/result.ts";
import { findVariableFiles } from "../git/variable-files.ts";
import { type Redact, redactor } from "../process/redact.ts";
import type { StoredTrial } from "../store/trials.ts";
import { secretsAt } from "./env-files.ts";

/** Knows the secrets of the environment and of the checkout's `.env` files. Git finds those, unless they are among `known`. */
export function redactorFor(root: string, known?: readonly string[]): Redact {
  if (known) return redactor(secretsAt(root, known));
  // Git walks the checkout for that, and many callers turn out to have nothing to redact.
  let made: Redact | undefined;
  const redact = (): Redact => (made ??= redactor(secretsAt(root, findVariableFiles(root))));
  return Object.assign((text: string) => redact()(text), {
    quickly: (text: string) => redact().quickly(text),
    words: (words: readonly string[]) => redact().words(words),
    diff: (diff: string) => redact().diff(diff),
    secrets: () => redact().secrets(),
  });
}

export function alsoMasking(redact: Redact, secrets: readonly string[]): Redact {
  return secrets.length === 0 ? redact : redactor([...new Set([...redact.secrets(), ...secrets])]);
}

/** The question as it may be stored. A lesson's own commands are known to hold no secret, but its reset may. */
export async function redactInputs(redact: Redact, question: TrialInputs): Promise<TrialInputs> {
  const { command, contest, chaos, services } = question;
  return {
    ...question,
    task: question.task && (await redact(question.task)),
    command: typeof command === "string" ? await redact(command) : await Promise.all(redact.words(command).map(redact)),
    chaos: chaos && redactValues(redact, chaos),
    services: services && redactValues(redact, services),
    ...(contest?.reset && { contest: { ...contest, reset: await redact(contest.reset) } }),
  };
}

/** An earlier version, or the trial itself, may have known fewer secrets than the reader does. */
export function redactStored(redact: Redact, trial: StoredTrial): StoredTrial {
  const { question, result } = trial;
  const typed = redactValues(redact, { command: question.command, task: question.task });
  return {
    ...trial,
    question: { ...question, ...typed },
    result: result && {
      ...result,
      ...typed,
      ...redactValues(redact, { excerpt: result.excerpt, tests: result.tests }),
    },
  };
}

export function redactLogs(redact: Redact, runs: readonly RunRecord[]): RunRecord[] {
  return runs.map((run) => ({ ...run, log: run.log && redact.quickly(run.log) }));
}

/** Each text in some plain data. */
export function redactValues<T>(redact: Redact, data: T): T {
  return JSON.parse(JSON.stringify(data), (_, value) => {
    if (typeof value === "string") return redact.quickly(value);
    return Array.isArray(value) && value.every((each) => typeof each === "string") ? redact.words(value) : value;
  }) as T;
}
