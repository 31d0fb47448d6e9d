import type { Claim } from "../../core/lesson.ts";
import type { Conditions, HeldRecord } from "../../core/records.ts";
import type { TrialResult } from "../../core/result.ts";
import { mergeBase, requireHead } from "../../git/refs.ts";
import { commandsOf } from "../../lesson/claim.ts";
import { inTimeOrder, isProof } from "../../lesson/standing.ts";
import type { Checkout } from "../trial/checkout.ts";
import { trialsIn } from "./background.ts";
import { failureOf } from "./failures.ts";

/** A program or package that is not installed, or code that is half written. A relative path is the project's own. */
const CANNOT_RUN =
  /Cannot find (?:module|package) '(?![./])|No module named|\b(?:Syntax|Indentation)Error\b|: Syntax error|(?:command|: [\w.+-]+:) not found|^dojo: .*: not found/m;

export interface Refutation {
  claim: Claim;
  records: readonly HeldRecord[];
  conditions: Conditions;
  result: TrialResult;
}

/** A refutation withholds a lesson from the whole team. This says why one would tell only of this checkout or machine. */
export async function excuseFor(
  checkout: Checkout,
  { claim, records, conditions, result }: Refutation,
): Promise<string | undefined> {
  const { repository, store } = checkout;
  const proofs = inTimeOrder(records).filter(isProof);
  const trials = trialsIn(proofs);
  const gone = Object.keys(proofs.at(-1)?.body.conditions.files ?? {}).find((path) => !conditions.files[path]);
  const [head, provenAt] = [requireHead(repository), trials.at(-1)?.commit];
  const common = provenAt && provenAt !== head ? await mergeBase(repository, head, provenAt) : undefined;
  if (common && common !== provenAt && (common === head || gone))
    return "this branch lacks the commit at which it was proven";

  const { run } = failureOf(store, result, "new");
  if (run === undefined) return undefined;
  if (CANNOT_RUN.test(run.log ?? "")) return "it could not run here";
  const unset = unsetVariableOf(claim);
  if (unset) return `${unset} is not set here`;
  if (proofs.length === 0) return undefined;
  if (result.sandbox && !trials.some(({ sandboxed }) => sandboxed)) return "it has never been proven in the sandbox";
  if (proofs.some(({ source }) => source === null)) return undefined;
  if (gone) return `${gone} is not in this checkout`;
  return trials.some(({ tree }) => tree === result.candidate.tree)
    ? "it was proven on this very code, so this machine differs"
    : undefined;
}

function unsetVariableOf(claim: Claim): string | undefined {
  const text = commandsOf(claim).join("\n");
  // A fixture's services set variables of their own.
  const named =
    claim.chaos.length > 0 ? [] : [...text.matchAll(/\$\{?([A-Z][A-Z0-9_]+)(?![\w:-])/g)].map(([, name = ""]) => name);
  const isSetByRun = (name: string): boolean =>
    /^(?:DOJO_\w+|CI|PWD|RANDOM)$/.test(name) || new RegExp(`\\b(?:${name}=|(?:for|read) ${name}\\b)`).test(text);
  return named.find((name) => process.env[name] === undefined && !isSetByRun(name));
}
