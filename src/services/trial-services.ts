import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import pLimit from "p-limit";
import { DojoError } from "../core/errors.ts";
import { remove } from "../core/files.ts";
import { folderOf } from "../core/paths.ts";
import type { Command } from "../core/result.ts";
import { lastLines } from "../core/words.ts";
import type { BoundedRun } from "../process/bounded.ts";
import type { Redact } from "../process/redact.ts";
import type { Variables } from "../process/secrets.ts";
import type { Endpoint } from "./addresses.ts";
import { makeDataFolder } from "./data-folders.ts";
import { type HostedRun, launchHosted } from "./launch-hosted.ts";
import type { PlannedService } from "./plan.ts";
import { accountsFor, redirect } from "./redirect.ts";
import { rewriteEnvFiles } from "./rewrite-env-files.ts";
import { copySqlite, RunData, runFolder, sqliteCopyIn } from "./run-data.ts";
import { exportsOfSetting, variablesForRun } from "./run-variables.ts";
import { outsideSqliteFiles } from "./sqlite.ts";
import type { EnvFiles } from "./variable-sources.ts";

const SHOWN_LINES = 24;

export interface ServiceOptions {
  planned: readonly PlannedService[];
  /** The SQLite files whose content a run may have. */
  sqliteFiles: readonly string[];
  checkout: string;
  cache: string;
  /** Where the command runs, from the root. */
  folder: string;
  envFilesOf(tree: string): Promise<EnvFiles>;
  /** The environment, and each `.env` file of any arm. */
  allVariables: readonly Variables[];
  /** In a sandbox, what it must show for the servers to run. */
  sandbox: { readable: readonly string[] } | undefined;
  redact: Redact;
}

interface Place {
  slot: { dir: string; root: string };
  tree: string;
  /** What it leaves in the services holds for the tree's later runs. */
  isSetup: boolean;
}

/** The parts of a launch that services change. */
interface Launch {
  command: Command;
  folder: string;
  timeoutMs: number;
  prepare?(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  extraPaths?: { readable?: readonly string[]; writable?: readonly string[] } | "none";
}

/** Gives each run of a trial servers and SQLite files of its own, and leads its variables to them. */
export class TrialServices {
  /** The `.env` files, by path from the root, that a reality has had with other values than the tree's. */
  readonly rewritten = new Set<string>();
  readonly #endpoints: Endpoint[];
  /** Both arms may install at once, and they have the same ports. */
  readonly #inTurn = pLimit(1);
  readonly #data = new RunData((folder) => this.#makeData(folder));

  constructor(private readonly options: ServiceOptions) {
    this.#endpoints = options.planned.flatMap(({ builtIn }) => builtIn?.endpoint ?? []);
  }

  /** By name, the version of each built-in service, and the masked declaration of each other. */
  describe(): Record<"versions" | "declared", Record<string, string>> | undefined {
    const { planned, redact } = this.options;
    const described = { versions: {} as Record<string, string>, declared: {} as Record<string, string> };
    for (const { service, builtIn } of planned)
      if (builtIn) described.versions[service.name] = builtIn.server.version;
      else described.declared[service.name] = redact.quickly(JSON.stringify(service));
    return planned.length === 0 ? undefined : described;
  }

  /** A service that does not start gets a second try. After that the trial ends with an error, so that no arm is blamed. */
  async run<L extends Launch>(place: Place, launch: L, start: (launch: L) => Promise<BoundedRun>): Promise<BoundedRun> {
    const once = (): Promise<HostedRun> => this.#inTurn(() => this.#runOnce(place, launch, start));
    const first = await once();
    const { unstarted, ...run } = first.unstarted === undefined ? first : await once();
    if (unstarted === undefined) return run;
    throw new DojoError(
      "service_failed",
      `The service ${unstarted} did not start, so the patch was not judged:\n${lastLines(await this.options.redact(run.output), SHOWN_LINES)}`,
      "Check the `services` setting with `dojo doctor`. A service of your own must listen on $PORT, or say when it is ready.",
    );
  }

  close(): Promise<void> {
    return this.#data.close();
  }

  async #runOnce<L extends Launch>(
    { slot, tree, isSetup }: Place,
    launch: L,
    start: (launch: L) => Promise<BoundedRun>,
  ): Promise<HostedRun> {
    const { planned, sandbox, folder, envFilesOf } = this.options;
    const [data, hostFolder] = [runFolder(slot.dir), join(slot.dir, "services", "host")];
    await this.#data.reset(slot.dir, tree, isSetup);
    const files = await envFilesOf(tree);
    const variables: Variables = {
      ...this.#sqliteCopies(process.env, folder, data),
      ...variablesForRun(process.env, files, folder, this.#endpoints),
      ...Object.assign({}, ...planned.map(({ service, port, builtIn }) => exportsOfSetting(service, port, !!builtIn))),
    };
    const rewriteFiles = (): void => {
      const folders = [...new Set(["", folder, ...[...files.keys()].map(folderOf)])];
      const changesTo = (own: Variables, at: string): Variables => ({
        ...this.#sqliteCopies(own, at, data),
        ...redirect(own, this.#endpoints),
        ...variables,
      });
      for (const path of rewriteEnvFiles(slot.root, folders, sandbox !== undefined, changesTo))
        this.rewritten.add(path);
    };
    rewriteFiles();
    const { readable = [], writable = [] } = launch.extraPaths === "none" ? {} : (launch.extraPaths ?? {});
    const ready: L = {
      ...launch,
      prepare: (env) => ({ ...launch.prepare?.({ ...env, ...variables }), ...variables }),
      ...(launch.extraPaths !== "none" && {
        extraPaths: {
          readable: [...readable, hostFolder, ...(sandbox?.readable ?? [])],
          writable: [...writable, data],
        },
      }),
    };
    const request = {
      services: planned.map(({ service, port, builtIn }) => ({
        ...{ service, port },
        data: join(data, service.name),
        isBuiltIn: builtIn !== undefined,
      })),
      root: relative(join("/", launch.folder), "/"),
      timeoutMs: launch.timeoutMs,
      keepsData: isSetup,
      reportPath: join(data, "report.json"),
    };
    remove(request.reportPath);
    const run = await (planned.length === 0
      ? start(ready)
      : launchHosted(hostFolder, request, launch.command, (hosted) => start({ ...ready, ...hosted })));
    if (isSetup && run.exitCode === 0) {
      this.#data.keep(slot.dir, tree);
      // It may have made a `.env` from an example.
      rewriteFiles();
    }
    return run;
  }

  async #makeData(folder: string): Promise<void> {
    const { planned, sqliteFiles, allVariables, cache } = this.options;
    for (const file of sqliteFiles) copySqlite(file, folder);
    for (const { service, builtIn } of planned) {
      const own = join(folder, service.name);
      if (builtIn === undefined) mkdirSync(own, { mode: 0o700 });
      else
        await makeDataFolder(builtIn.server, accountsFor(allVariables, builtIn.endpoint, this.#endpoints), cache, own);
    }
  }

  #sqliteCopies(variables: Variables, folder: string, data: string): Variables {
    const { checkout, cache } = this.options;
    const files = outsideSqliteFiles(variables, join(checkout, folder), [checkout, cache]);
    return Object.fromEntries(files.map(({ name, path, at }) => [name, at(sqliteCopyIn(data, path))]));
  }
}
