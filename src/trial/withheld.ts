import { nameOf } from "../core/paths.ts";
import type { TrialInputs, TrialResult } from "../core/result.ts";
import { mentions } from "../core/words.ts";
import { filesOf } from "../git/reader.ts";
import { REDACTED } from "../process/redact.ts";
import { isSecret } from "../process/secrets.ts";
import { isEnvFile } from "../reality/carried-files.ts";
import { classifyUntracked, ignoredScopeFor, withoutEnvFiles } from "../reality/untracked-files.ts";
import { variablesSetBy } from "../services/run-variables.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { readEnvFiles } from "../workspace/env-files.ts";
import { redactorFor } from "../workspace/secrets.ts";
import { settingsFor } from "./spec.ts";

/** The system's own words for what a sandbox refuses. */
export const REFUSED = /\bECONNREFUSED\b|connection refused|could not connect|connect call failed/i;
export const NO_NETWORK =
  /\bE(?:NOTFOUND|AI_AGAIN|NETUNREACH)\b|network is unreachable|could not resolve host|name resolution|no such host/i;
export const DENIED = /\bE(?:PERM|ROFS)\b|operation not permitted|read-only file system/i;

/** What a command has in the user's checkout, and did not have in a trial. */
export interface Withheld {
  /** Each hidden file of variables, with the names by which code would ask for it: its own, and its variables'. */
  envFiles: Map<string, string[]>;
  variables: string[];
  ignored: string[];
  /** By contrast, the variables of the files that it did have. */
  givenVariables: string[];
}

export async function withheldFrom(
  checkout: Checkout,
  { sandbox, baseline, services = [], contest }: Pick<TrialInputs, "sandbox" | "baseline" | "services" | "contest">,
): Promise<Withheld> {
  const { repository, snapshot, reader } = checkout;
  const { root } = repository;
  const { settings, committedCarry } = await settingsFor(checkout, baseline.tree);
  const isTracked = async (path: string): Promise<boolean> =>
    (await filesOf(reader, snapshot.tree).id(path)) !== undefined;
  const { carried, leftBehind, ignored } = await classifyUntracked(
    repository,
    snapshot.leftOut,
    isTracked,
    settings.carry,
    ignoredScopeFor(contest !== undefined, sandbox ?? false),
  );
  const given = sandbox ? withoutEnvFiles(carried, committedCarry) : carried;
  const fromServices = variablesSetBy(services, [process.env, ...readEnvFiles(root, carried).values()]);
  const namesIn = (paths: readonly string[]): string[] =>
    [...readEnvFiles(root, paths).values()]
      .flatMap((variables) => Object.keys(variables))
      .filter((name) => !fromServices.includes(name));
  const redact = redactorFor(root, carried);
  const secrets = Object.entries(sandbox ? process.env : {}).filter(
    ([name, value = ""]) =>
      isSecret(name, value) || (!/^(?:PATH|HOME)$/.test(name) && redact.quickly(value).includes(REDACTED)),
  );
  // A file is not missed if services set all that it does.
  const hidden = carried.filter(
    (path) => !given.includes(path) && (services.length === 0 || !isEnvFile(path) || namesIn([path]).length > 0),
  );
  return {
    envFiles: new Map(hidden.map((path) => [path, [nameOf(path), ...namesIn([path])]])),
    variables: secrets.map(([name]) => name).filter((name) => !fromServices.includes(name)),
    ignored: [...new Set([...leftBehind, ...ignored.withheld])].filter((path) => !carried.includes(path)),
    givenVariables: fromServices.concat(
      namesIn([...given, ...snapshot.variableFiles.filter((path) => !/(?:example|sample|template)$/.test(path))]),
    ),
  };
}

/** Whether a failure speaks of a variable, or a file of variables, that the sandbox hid. */
export async function blamesSandbox(checkout: Checkout, result: TrialResult, lines: string[]): Promise<boolean> {
  if (!result.sandbox || lines.length === 0) return false;
  const { envFiles, variables } = await withheldFrom(checkout, result);
  return [...envFiles.values(), variables].flat().some((name) => mentions(lines.join("\n"), name));
}
