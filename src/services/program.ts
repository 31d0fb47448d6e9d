import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { EventEmitter } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import type { Writable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 10;
/** A daemon may hold the output open for ever. */
const DRAIN_MS = 500;
const LONGEST_LINE = 64 * 1024;
/** Dojo does not end a group of the program's own. Descriptor 4 closes when the injector ends, however it does. */
const END_WITH_INJECTOR = "(read -r _ <&4; kill -KILL 0) >/dev/null 3>&- & exec 4<&-";

/** A service or the command. It emits each `output`, and can be ended and started again. */
export class Program extends EventEmitter {
  /** Of its latest start. */
  exit: Promise<number> = Promise.resolve(0);
  isRunning = false;
  output: Writable = process.stdout;
  #child: ChildProcess | undefined;
  #recent = "";

  /** `label` heads each line of its output, so that a runner's results cannot be mistaken for a service's. */
  constructor(
    private readonly launch: () => { argv: string[]; cwd: string; env: NodeJS.ProcessEnv },
    private readonly label = "",
    /** A macOS sandbox refuses `ps`, which is setuid. The program then gets a process group by which to end it. */
    private readonly listsProcesses = canListProcesses(),
  ) {
    super();
  }

  start(): void {
    const { argv, ...options } = this.launch();
    // Through `cat` it gets a real pipe, on which /dev/stderr opens. It stays in this process group, which Dojo ends.
    const script = '{ ("$@" 2>&1 3>&-); echo $? >&3; } | (trap "" TERM INT HUP QUIT; exec /bin/cat 3>&-)';
    const detached = !this.listsProcesses;
    const child = spawn("/bin/sh", ["-c", detached ? `${END_WITH_INJECTOR}\n${script}` : script, "dojo", ...argv], {
      ...options,
      detached,
      stdio: ["ignore", "pipe", "ignore", "pipe", detached ? "pipe" : "ignore"],
    });
    [this.#child, this.isRunning, this.#recent] = [child, true, ""];
    const decoder = new StringDecoder();
    child.stdout?.on("data", (chunk: Buffer) => this.#show(chunk, decoder.write(chunk), child));
    const drained = new Promise((resolve) => child.stdout?.once("close", resolve));
    this.exit = new Promise<number>((resolve) => {
      child.stdio[3]
        ?.once("data", (code) => resolve(Number(code)))
        .once("close", () => resolve(128 + constants.signals.SIGTERM));
      child.once("error", () => resolve(127));
    }).then(async (code) => {
      if (this.#child === child) this.isRunning = false;
      await Promise.race([drained, sleep(DRAIN_MS)]);
      return code;
    });
    this.emit("start");
  }

  /** Whether this text has come since it started. Look on each `output`, since only the latest is kept. */
  hasPrinted(text: string): boolean {
    return this.#recent.includes(text);
  }

  /** Signals it and all that it has started, and kills what is left after the grace. */
  async end(signal: NodeJS.Signals, graceMs: number): Promise<void> {
    const root = this.#child?.exitCode === null && this.#child.signalCode === null ? this.#child.pid : undefined;
    if (root === undefined) return;
    const living = this.listsProcesses ? withDescendants : (groups: number[]) => groups.filter((id) => send(id, 0));
    let family = living([this.listsProcesses ? root : -root]);
    for (const [each, waitMs] of [
      [signal, graceMs],
      ["SIGKILL", 1000],
    ] as const) {
      for (const pid of family) send(pid, each);
      for (const deadline = Date.now() + waitMs; family.length > 0 && Date.now() < deadline; family = living(family))
        await sleep(POLL_MS);
    }
  }

  #show(chunk: Buffer, text: string, child: ChildProcess): void {
    const startsLine = this.#recent === "" || this.#recent.endsWith("\n");
    this.#recent = this.#recent.slice(-LONGEST_LINE) + text;
    this.emit("output");
    const shown = this.label ? (startsLine ? this.label : "") + text.replace(/\n(?!$)/g, `\n${this.label}`) : chunk;
    if (this.output.write(shown)) return;
    child.stdout?.pause();
    this.output.once("drain", () => child.stdout?.resume());
  }
}

/** Those of the processes that still live, and their descendants. */
function withDescendants(pids: readonly number[]): number[] {
  const parents = livingProcesses();
  const family = new Set(pids.filter((pid) => parents.has(pid)));
  for (const member of family) for (const [pid, parent] of parents) if (parent === member) family.add(pid);
  return [...family];
}

function canListProcesses(): boolean {
  try {
    return process.platform === "linux" ? existsSync("/proc/self") : livingProcesses().has(process.pid);
  } catch {
    return false;
  }
}

function livingProcesses(): Map<number, number> {
  const rows =
    process.platform === "linux"
      ? readdirSync("/proc").filter(Number).map(statusOf)
      : execFileSync("/bin/ps", ["-axo", "pid=,state=,ppid="], { encoding: "utf8" }).split("\n");
  const fields = rows.map((row) => row.trim().split(/\s+/));
  return new Map(
    fields
      .filter(([, state]) => state && !state.startsWith("Z"))
      .map(([pid, , parent]) => [Number(pid), Number(parent)]),
  );
}

function statusOf(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/stat`, "latin1").replace(/\(.*\)/s, "");
  } catch {
    return "";
  }
}

function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    // It has already ended.
    return false;
  }
}
