import { lstatSync, mkdirSync, readFileSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, listFolder, remove } from "../core/files.ts";
import { type Choices, makeFragment, makeShell, scriptShell, shellLibrary } from "./shell-library.ts";
import type { Step, StepPlan } from "./step.ts";

const LARGEST_FILE_BYTES = 2 ** 24;
/** A watch may miss an event, and on macOS it is slow to start. */
const POLL_MS = 100;

/** One start of a step. */
export interface Started {
  step: Step;
  /** Tells apart the starts of one step. */
  key: string;
  /** Absolute. */
  folder: string;
  /** Absent if it never ended. */
  exitCode?: number;
  /** The steps that were still running. */
  beside: Step[];
}

export interface StepLog {
  started: Started[];
  /** Those that did not start, because a step before them had failed. */
  omitted: Step[];
}

export type Variables = Map<string, string>;

/** The files through which Dojo and the marked lines of one run talk. A run can write only in `runFolder`. */
export class StepFiles {
  readonly runFolder: string;
  readonly library: string;

  constructor(
    readonly folder: string,
    private readonly plan: StepPlan,
  ) {
    this.runFolder = join(folder, "run");
    this.library = join(folder, "steps.sh");
  }

  write(choices: Choices): void {
    const { folder, runFolder, library, plan } = this;
    this.remove();
    mkdirSync(runFolder, { recursive: true, mode: 0o700 });
    writeFileSync(library, shellLibrary(folder, runFolder, choices));
    writeFileSync(join(folder, "script-shell"), scriptShell(library, runFolder, plan.scripts), { mode: 0o755 });
    writeFileSync(join(folder, "make-shell"), makeShell(library, runFolder, plan.recipes), { mode: 0o755 });
    writeFileSync(join(folder, "steps.mk"), makeFragment(join(folder, "make-shell")));
  }

  /**
   * Takes each environment that a step hands over, and removes its file at once, since it holds secrets. The step
   * waits until `take` has returned. The result ends the watch.
   */
  receive(take: (key: string, variables: Variables) => void): () => void {
    const look = (): void => {
      for (const name of listFolder(this.runFolder).filter((each) => each.startsWith("waiting."))) {
        const key = name.slice("waiting.".length);
        const entries = this.#read(`env.${key}`).split("\0").slice(0, -1);
        remove(join(this.runFolder, `env.${key}`));
        take(key, new Map(entries.map((entry) => entry.split(/=(.*)/s, 2) as [string, string])));
        remove(join(this.runFolder, name));
      }
    };
    const timer = setInterval(look, POLL_MS);
    try {
      const watcher = watch(this.runFolder, look).on("error", () => undefined);
      return () => {
        watcher.close();
        clearInterval(timer);
      };
    } catch {
      // The system has no watch to spare.
      return () => clearInterval(timer);
    }
  }

  readLog(): StepLog {
    const log: StepLog = { started: [], omitted: [] };
    const running = new Map<string, Started>();
    const fields = this.#read("log").split("\0");
    for (let at = 0; at + 4 < fields.length; at += 4) {
      const [event, id, pid, detail = ""] = fields.slice(at, at + 4);
      const [step, key] = [this.plan.steps[Number(id)], `${id}.${pid}`];
      if (step === undefined) continue;
      if (event === "omit") log.omitted.push(step);
      else if (event === "start") {
        const started = { step, key, folder: detail, beside: [...running.values()].map((each) => each.step) };
        running.set(key, started);
        log.started.push(started);
      } else {
        Object.assign(running.get(key) ?? {}, { exitCode: Number(detail) });
        running.delete(key);
      }
    }
    return log;
  }

  /** Only that of a check is set aside. */
  outputOf({ key }: Started): string {
    return this.#read(`output.${key}`);
  }

  remove(): void {
    remove(this.folder);
  }

  /** A run may have left a link or a pipe there. */
  #read(name: string): string {
    const path = join(this.runFolder, name);
    const stats = ifPresent(() => lstatSync(path));
    return stats?.isFile() && stats.size <= LARGEST_FILE_BYTES ? readFileSync(path, "utf8") : "";
  }
}
