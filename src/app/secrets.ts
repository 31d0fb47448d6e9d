import { join } from "node:path";
import { parseEnv } from "node:util";
import { listFolder, readText } from "../core/files.ts";
import { nameOf } from "../core/paths.ts";
import type { Question } from "../core/result.ts";
import { type Redact, redactor } from "../process/redact.ts";
import { secretValues, type Variables } from "../process/secrets.ts";
import { HOLDS_VARIABLES } from "../reality/belongings.ts";

export function readEnvFiles(root: string, paths: readonly string[]): Map<string, Variables> {
  const files = paths.filter((path) => HOLDS_VARIABLES.test(nameOf(path)));
  return new Map(files.map((path) => [path, parseEnv(readText(join(root, path)) ?? "")]));
}

/** Knows the secrets of the environment, of the `.env` files at the root, and of those among `carried`. */
export function redactorFor(root: string, carried: readonly string[] = []): Redact {
  const real = listFolder(root).filter((name) => !/(?:example|sample|template)$/.test(name));
  return redactor(secretValues([process.env, ...readEnvFiles(root, [...real, ...carried]).values()]));
}

/** The question as it may be stored. A lesson's own commands are known to hold no secret, but its reset may. */
export async function redactQuestion(redact: Redact, question: Question): Promise<Question> {
  const { command, contest, chaos } = question;
  return {
    ...question,
    task: question.task && (await redact(question.task)),
    command: typeof command === "string" ? await redact(command) : await Promise.all(command.map(redact)),
    chaos: chaos && redactValues(redact, chaos),
    ...(contest?.reset && { contest: { ...contest, reset: await redact(contest.reset) } }),
  };
}

/** Each text in some plain data. */
export function redactValues<T>(redact: Redact, data: T): T {
  return JSON.parse(JSON.stringify(data), (_, value) =>
    typeof value === "string" ? redact.quickly(value) : value,
  ) as T;
}
