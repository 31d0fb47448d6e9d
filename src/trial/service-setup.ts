import { join } from "node:path";
import { parseEnv } from "node:util";
import type { ServiceSetting } from "../core/chaos.ts";
import { folderOf } from "../core/paths.ts";
import { filesOf } from "../git/reader.ts";
import type { Redact } from "../process/redact.ts";
import { isEnvFile } from "../reality/carried-files.ts";
import { NoSandbox } from "../reality/sandbox/refusal.ts";
import type { Sandbox } from "../reality/sandbox/sandbox.ts";
import { mayBeMigration } from "../services/migrations.ts";
import { outsideSqliteFiles } from "../services/sqlite.ts";
import type { TrialServices } from "../services/trial-services.ts";
import { type EnvFiles, isExample } from "../services/variable-sources.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { readEnvFiles } from "../workspace/env-files.ts";
import type { TrialSpec, TrialSpecs } from "./spec.ts";

/** A replay keeps the services that its trial had. */
export function servicesOf({ inputs, settings }: TrialSpec): ServiceSetting[] {
  return inputs.services ?? settings.services ?? [];
}

/**
 * The trial's own servers and SQLite files, or undefined where it needs none. It throws if a run would reach a database
 * of the user's and could do harm there. `carried` includes the files that a sandbox is not given.
 */
export async function servicesFor(
  checkout: Checkout,
  specs: TrialSpecs,
  carried: readonly string[],
  sandbox: Sandbox | undefined,
  redact: Redact,
): Promise<TrialServices | undefined> {
  const { repository, cache } = checkout;
  const [first] = specs;
  const [settings, { folder }] = [servicesOf(first), first.inputs];
  const envFilesOf = envFileReader(checkout, specs, carried);
  for (const spec of sandbox ? [] : specs)
    if (settings.length > 0 || spec.diff.files.some(({ path }) => mayBeMigration(path))) {
      const { requireOwnDatabases } = await import("./outside-databases.ts");
      await requireOwnDatabases(checkout, spec, settings, await envFilesOf(spec.inputs.candidate.tree));
    }

  const trees = new Set(specs.flatMap(({ inputs }) => [inputs.baseline.tree, inputs.candidate.tree]));
  const files = (await Promise.all([...trees].map(envFilesOf))).flatMap((each) => [...each]);
  const sources = [
    { at: folder, variables: process.env },
    ...files.flatMap(([path, variables]) => (isExample(path) ? [] : { at: folderOf(path), variables })),
  ];
  const sqlite = sources.flatMap(({ at, variables }) =>
    outsideSqliteFiles(variables, join(repository.root, at), [repository.root, cache]).map(({ path }) => path),
  );
  if (settings.length === 0 && sqlite.length === 0) return undefined;
  if (settings.length > 0 && sandbox?.hasNamespaces === false)
    throw new NoSandbox(
      "The `services` setting needs a loopback, which the macOS sandbox does not have.",
      "Run the trial on Linux.",
    );

  const { foldersOf, planServices, TrialServices } = await import("../services/index.ts");
  const planned = await planServices(settings);
  return new TrialServices({
    ...{ planned, cache, folder, envFilesOf, redact },
    checkout: repository.root,
    // The user's data stays out of a sandbox, which starts with no file in its place.
    sqliteFiles: [...new Set(sqlite)].filter((path) => sandbox?.shows(path) ?? true),
    allVariables: [process.env, ...files.map(([, variables]) => variables)],
    sandbox: sandbox && {
      readable: planned
        .flatMap(({ builtIn }) => (builtIn ? foldersOf(builtIn.server) : []))
        .filter((path) => !sandbox.shows(path)),
    },
  });
}

/** Reads the `.env` files that a tree's reality has: the tree's own, and the checkout's ignored ones. */
function envFileReader({ repository, snapshot, reader }: Checkout, specs: TrialSpecs, carried: readonly string[]) {
  const changed = specs.flatMap(({ diff }) => diff.files.map(({ path }) => path));
  const tracked = [...new Set([...snapshot.variableFiles, ...changed])].filter(isEnvFile);
  const ignored = readEnvFiles(repository.root, carried.filter(isEnvFile));
  return async (tree: string): Promise<EnvFiles> => {
    const files = new Map(ignored);
    for (const path of tracked) {
      const text = await filesOf(reader, tree).text(path);
      if (text !== undefined) files.set(path, parseEnv(text));
    }
    return files;
  };
}
