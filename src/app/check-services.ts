import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { checkoutSettings } from "../config/load.ts";
import { SETTINGS_PATH } from "../config/paths.ts";
import { remove } from "../core/files.ts";
import type { Check } from "../core/result.ts";
import { listSome } from "../core/words.ts";
import { findRepository, type Repository } from "../git/repository.ts";
import { findVariableFiles } from "../git/variable-files.ts";
import { runBounded } from "../process/bounded.ts";
import { isEnvFile } from "../reality/carried-files.ts";
import { poolOf } from "../reality/pool.ts";
import { connectionsIn } from "../services/connections.ts";
import { usedByTests } from "../services/variable-sources.ts";
import { commandArgv } from "../shell/quote.ts";
import { readEnvFiles } from "../workspace/env-files.ts";
import { redactorFor } from "../workspace/secrets.ts";

const TIMEOUT_MS = 30_000;

export interface ServiceProposal {
  /** For the setting. */
  services: string[];
  /** Those that lead to such servers. */
  variables: string[];
}

/** Null where the project has the setting, or no variable names a server that Dojo could stand in for. */
export function proposeServices({ root }: Pick<Repository, "root">): ServiceProposal | null {
  if (checkoutSettings(root).services !== undefined) return null;
  const files = usedByTests(readEnvFiles(root, findVariableFiles(root).filter(isEnvFile)));
  const found = [process.env, ...files.values()]
    .flatMap(connectionsIn)
    .filter(({ kind }) => kind !== "other" && kind !== "sql");
  if (found.length === 0) return null;
  return {
    services: [...new Set(found.map(({ kind }) => kind))].sort(),
    variables: [...new Set(found.map(({ name }) => name))].sort(),
  };
}

/** Settings that cannot be read are for other commands to report. */
export function proposeServicesIn(cwd: string): Promise<ServiceProposal | null> {
  return findRepository(cwd)
    .then(proposeServices)
    .catch(() => null);
}

export function settingLine({ services }: ServiceProposal): string {
  return `services = [${services.map((name) => `"${name}"`).join(", ")}]`;
}

export function describeProposal(proposal: ServiceProposal): string {
  return `Found ${listSome(proposal.variables)}. To give each run an empty server of its own, in the sandbox too, set \`${settingLine(proposal)}\` in ${SETTINGS_PATH}.`;
}

/** Starts the built-in services once. A declared one is the project's own code, and is only named. */
export async function checkServices(repository: Repository, cache: string): Promise<Omit<Check, "name">> {
  const { services = [] } = checkoutSettings(repository.root);
  const proposal = proposeServices(repository);
  if (proposal) return { status: "warning", detail: describeProposal(proposal) };
  if (services.length === 0) return { status: "ok", detail: "none" };
  const { planServices, TrialServices } = await import("../services/index.ts");
  const planned = await planServices(services.filter(({ start }) => start === undefined));
  const trial = new TrialServices({
    ...{ planned, cache, checkout: repository.root, redact: redactorFor(repository.root) },
    ...{ folder: "", sqliteFiles: [], allVariables: [], sandbox: undefined, envFilesOf: async () => new Map() },
  });
  // Where the cache's sweep finds it, should this process be killed.
  const dir = join(poolOf(cache, repository), `doctor-${crypto.randomUUID()}`);
  mkdirSync(dir, { recursive: true });
  try {
    const place = { slot: { dir, root: dir }, tree: "", isSetup: false };
    await trial.run(place, { command: ":", folder: "", timeoutMs: TIMEOUT_MS }, ({ command, timeoutMs }) =>
      runBounded(commandArgv(command), { cwd: dir, env: process.env, timeoutMs }),
    );
  } finally {
    await trial.close();
    remove(dir);
  }
  const described = services.map(
    ({ name }) => `${name} ${trial.describe()?.versions[name] ?? "(declared, and not started here)"}`,
  );
  return { status: "ok", detail: described.join(", ") };
}
