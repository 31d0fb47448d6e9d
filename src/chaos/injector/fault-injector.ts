import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Fault, Service } from "../../core/chaos.ts";
import { DojoError, messageOf } from "../../core/errors.ts";
import { listFolder, writeAtomically } from "../../core/files.ts";
import { freePort } from "../../services/network.ts";
import { commandVariables } from "../../services/node-program.ts";
import { Program } from "../../services/program.ts";
import { exportsOf, type Launcher, RunningService } from "../../services/running-service.ts";
import { quote } from "../../shell/quote.ts";
import type { HealthCheckResult, InjectorReport, InjectorRequest } from "./messages.ts";
import type { Trigger } from "./trigger.ts";

const SERVICE_GRACE_MS = 2000;
const LONGEST_MESSAGE = 1000;

type Task = () => void | Promise<void>;

/** One run under faults. Each fault registers what it does here, and then `run` takes the steps in order. */
export class FaultInjector {
  /** For the command, and for the services that get faults. */
  readonly env: NodeJS.ProcessEnv;
  /** For health checks, and for the services that get no faults. */
  readonly faultFreeEnv: NodeJS.ProcessEnv;
  /** Each goes in front of a program that the faults are put on. */
  readonly wrappers: string[][] = [];
  readonly services = new Map<string, RunningService>();
  readonly command: Program;
  readonly triggers: Trigger[] = [];
  /** Started once the services are ready, and not waited for. */
  readonly meanwhile: Task[] = [];
  /** Run in turn before the command. */
  readonly beforeCommand: Task[] = [];
  /** Run in turn once the command, and any restart, is over. */
  readonly afterCommand: Task[] = [];
  /** Run when the counts are about to be reported. */
  readonly counters: (() => void)[] = [];
  /** A restart that is under way. The run is not over until it is. */
  restarting: Promise<void> = Promise.resolve();
  /** The command has ended, so a fault that came now would test nothing. */
  isOver = false;
  readonly #report: InjectorReport = { fired: [], healthChecks: [] };
  readonly #awaitingExport = new Map<string, Task[]>();
  #bytes = 0;
  #reported = "";

  constructor(
    readonly request: InjectorRequest,
    private readonly argv: string[],
  ) {
    this.faultFreeEnv = commandVariables();
    this.env = { ...this.faultFreeEnv };
    this.command = new Program(() => {
      const { env, wrap } = this.#launcher(false);
      this.#forgetResults();
      return { argv: wrap(argv), cwd: process.cwd(), env: { ...env, DOJO_CALM: this.#undoVariableFaults() } };
    });
  }

  /** Runs a task now, or if a service exports that variable, once it has. */
  async onceSet(variable: string, task: Task): Promise<void> {
    if (!this.request.chaos.services.some((service) => variable in exportsOf(service, 0))) return task();
    this.#awaitingExport.set(variable, [...(this.#awaitingExport.get(variable) ?? []), task]);
  }

  async run(): Promise<number> {
    for (const service of this.request.chaos.services) {
      const speaksHttp = this.request.chaos.faults.some((fault) => getsRequests(service, fault));
      const running = new RunningService(service, await freePort(), () => this.#launcher(service.calm), { speaksHttp });
      this.services.set(service.name, running);
      if (!(await running.start())) {
        this.say(`the service ${service.name} did not become ready on port ${running.port}`);
        this.#report.unstarted = service.name;
        return 1;
      }
      for (const [name, value] of Object.entries(exportsOf(service, running.port))) {
        this.env[name] = this.faultFreeEnv[name] = value;
        for (const task of this.#awaitingExport.get(name) ?? []) await task();
      }
    }
    for (const task of this.meanwhile)
      Promise.resolve()
        .then(task)
        .catch((error: unknown) => this.refuse(error));
    for (const task of this.beforeCommand) await task();
    const code = this.argv.length === 0 ? 0 : await this.#runCommand();
    this.isOver = true;
    await this.restarting;
    for (const task of this.afterCommand) await task();
    return code;
  }

  async #runCommand(): Promise<number> {
    this.command.start();
    for (;;) {
      const { exit } = this.command;
      const code = await exit;
      await this.restarting;
      if (exit === this.command.exit) return code;
    }
  }

  /** A database that is only killed may leave shared memory behind. */
  async stopServices(): Promise<void> {
    for (const { program } of [...this.services.values()].reverse())
      if (program.isRunning) await program.end("SIGINT", SERVICE_GRACE_MS);
  }

  say(text: string): void {
    process.stdout.write(`[dojo: ${text.replace(/\s+/g, " ").trim()}]\n`);
  }

  reportHealthCheck(result: HealthCheckResult): void {
    const message = result.message.slice(0, LONGEST_MESSAGE);
    this.say(`${result.name}: ${result.passed ? "passed" : "failed"}: ${message}`);
    // Two faults may check the same thing, and a later pass must not hide a failure.
    const twins = this.#report.healthChecks.filter(({ name }) => name.startsWith(result.name)).length;
    this.#report.healthChecks.push({
      ...result,
      name: twins === 0 ? result.name : `${result.name} (${twins + 1})`,
      message,
    });
  }

  countBytes(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes > this.request.chaos.limits.bytes) this.exceed("bytes");
  }

  exceed(limit: "bytes" | "connections"): never {
    const message = `A run went past the fixture's limit of ${this.request.chaos.limits[limit]} ${limit}.`;
    return this.refuse(new DojoError("chaos", message, `Raise \`${limit}\` under [limits] in a fixture of your own.`));
  }

  refuse(error: unknown): never {
    const hint = error instanceof DojoError ? error.hint : "Check the fixture with `dojo chaos check`.";
    this.#report.refusal = { message: messageOf(error), hint };
    this.report();
    return process.exit(1);
  }

  report(): void {
    for (const count of this.counters) count();
    this.#report.fired = this.triggers.map(({ fired }) => fired);
    const text = JSON.stringify(this.#report);
    if (text !== this.#reported) writeAtomically(join(this.request.scratch, "report.json"), text);
    this.#reported = text;
  }

  #launcher(withoutFaults: boolean): Launcher {
    return {
      cwd: this.request.root,
      env: withoutFaults ? this.faultFreeEnv : this.env,
      wrap: (argv) => (withoutFaults ? argv : [...this.wrappers.flat(), ...argv]),
    };
  }

  /** Shell code that undoes the changes to variables, for a lesson's check. */
  #undoVariableFaults(): string {
    const changed = Object.keys({ ...this.env, ...this.faultFreeEnv }).filter(
      (name) => this.env[name] !== this.faultFreeEnv[name],
    );
    return changed
      .map((name) =>
        this.faultFreeEnv[name] === undefined ? `unset ${name}` : `export ${name}=${quote(this.faultFreeEnv[name])}`,
      )
      .join("\n");
  }

  /** After a restart, only the last run's tests count. */
  #forgetResults(): void {
    const folder = this.faultFreeEnv.DOJO_REPORT;
    for (const name of folder ? listFolder(folder) : [])
      if (name !== "narrow.json") rmSync(join(folder ?? "", name), { recursive: true });
  }
}

function getsRequests({ name }: Service, { kind, service }: Fault): boolean {
  return kind === "clients" && service === name;
}
