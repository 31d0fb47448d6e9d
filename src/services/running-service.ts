import { execFile } from "node:child_process";
import type { Writable } from "node:stream";
import type { Service } from "../core/chaos.ts";
import { commandArgv } from "../shell/quote.ts";
import { accepts, answersHttp, eventually, fetchPath, LOOPBACK } from "./network.ts";
import { Program } from "./program.ts";

const ONE_TRY_MS = 5000;
/** Node ends a line that prints more, and its own limit is 1 MB. */
const MOST_OUTPUT_BYTES = 64 * 1024 * 1024;

export interface Launcher {
  cwd: string;
  env: NodeJS.ProcessEnv;
  wrap(argv: string[]): string[];
}

interface ServiceOptions {
  /** Requests are about to be sent to it, so it is ready only once it answers one. */
  speaksHttp?: boolean;
  /** Takes its output, which otherwise goes to the run's log. */
  output?: Writable;
}

/** One service of a fixture or of the `services` setting, inside a run. */
export class RunningService {
  readonly program: Program;
  readonly #launcher: () => Launcher;
  #printedLine = false;

  constructor(
    readonly service: Service,
    readonly port: number,
    launcher: () => Launcher,
    private readonly options: ServiceOptions = {},
  ) {
    // A service is no test runner, so the probes stay out of it.
    this.#launcher = () => ({ ...launcher(), env: { ...launcher().env, PORT: `${port}`, DOJO_REPORT: undefined } });
    this.program = new Program(() => {
      const { wrap, ...place } = this.#launcher();
      return { ...place, argv: wrap(commandArgv(service.start)) };
    }, `[${service.name}] `);
    this.program.output = options.output ?? process.stdout;
    this.program.on("output", () => {
      this.#printedLine ||= this.program.hasPrinted(service.ready_line ?? "");
    });
  }

  /** Resolves with whether it became ready. */
  start(): Promise<boolean> {
    this.#printedLine = false;
    this.program.start();
    let failed = false;
    // One that exits 0 may have left a daemon behind.
    this.program.exit.then((code) => {
      failed = code !== 0;
    });
    return eventually(
      () => this.#isReady(),
      this.service.ready_timeout,
      () => failed,
    );
  }

  async #isReady(): Promise<boolean> {
    const { ready_path, ready_line, ready_command } = this.service;
    if (ready_line !== undefined && !this.#printedLine) return false;
    if (ready_command !== undefined && !(await runLine(ready_command, this.#launcher(), ONE_TRY_MS)).passed)
      return false;
    if (ready_path !== undefined) {
      const { status } = await fetchPath(this.port, ready_path, ONE_TRY_MS);
      return status > 0 && status < 500;
    }
    // `uvicorn --reload` says that it is running seconds before it opens its port, and other servers open it too soon.
    if (this.options.speaksHttp) return answersHttp(this.port, ONE_TRY_MS);
    return (ready_line ?? ready_command) !== undefined || accepts(this.port);
  }
}

/** The variables that a service sets for all that starts after it. */
export function exportsOf({ name, exports }: Pick<Service, "name" | "exports">, port: number): Record<string, string> {
  const prefix = name.toUpperCase().replaceAll("-", "_");
  const own = Object.entries(exports).map(([key, value]) => [key, value.replace(/\$PORT\b|\$\{PORT\}/g, `${port}`)]);
  return { [`${prefix}_PORT`]: `${port}`, [`${prefix}_URL`]: `http://${LOOPBACK}:${port}`, ...Object.fromEntries(own) };
}

export function runLine(
  line: string,
  { cwd, env }: Omit<Launcher, "wrap">,
  timeout: number,
): Promise<{ passed: boolean; output: string }> {
  return new Promise((resolve) => {
    execFile("/bin/sh", ["-c", line], { cwd, env, timeout, maxBuffer: MOST_OUTPUT_BYTES }, (error, stdout, stderr) =>
      resolve({ passed: !error, output: stdout + stderr }),
    ).stdin?.end();
  });
}
