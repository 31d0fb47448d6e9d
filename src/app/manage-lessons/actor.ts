import { DojoError } from "../../core/errors.ts";
import type { Actor } from "../../core/records.ts";
import { tryGit } from "../../git/run.ts";

/** What each client sets for the commands that its agent runs. */
const AGENT_VARIABLES = {
  CLAUDECODE: "claude",
  CODEX_THREAD_ID: "codex",
  CODEX_SANDBOX: "codex",
  GEMINI_CLI: "gemini",
  CURSOR_AGENT: "cursor",
  OPENCODE: "opencode",
};
const LONGEST_NAME = 100;

/** Shows a person what is about to be done, and resolves once they agree. */
export type Consent = (question: string, facts: Record<string, string | null | undefined>) => Promise<boolean>;

export function callingAgent(): Actor | undefined {
  const name =
    process.env.DOJO_AGENT || Object.entries(AGENT_VARIABLES).find(([variable]) => process.env[variable])?.[1];
  return name ? { kind: "agent", name: name.slice(0, LONGEST_NAME) } : undefined;
}

export async function whoIsCalling(cwd: string): Promise<Actor> {
  const agent = callingAgent();
  if (agent) return agent;
  const name = (await tryGit(["config", "user.name"], { cwd })).stdout.toString().trim();
  return { kind: "person", name: (name || process.env.USER || "unnamed").slice(0, LONGEST_NAME) };
}

export function requirePerson(actor: Actor | undefined, action: string): void {
  if (actor?.kind !== "agent") return;
  throw new DojoError(
    "needs_person",
    `Only a person may ${action}.`,
    "Ask the user to run this in their own terminal.",
  );
}

export async function requireConsent(consent: Consent, ...request: Parameters<Consent>): Promise<void> {
  if (!(await consent(...request))) throw new DojoError("needs_person", "Nothing was changed.", "Answer y to go on.");
}
