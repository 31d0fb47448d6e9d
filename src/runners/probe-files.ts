import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { remove } from "../core/files.ts";
import { which } from "../process/which.ts";
import { quote } from "../shell/quote.ts";
import { RUNNERS } from "./index.ts";
import type { Narrowing } from "./probes/channel.ts";
import { NODE_PROBE_LIST } from "./probes/probe.ts";

const PYTHON_STARTUP = "dojo_startup.py";

/** The probes, laid out beside one reality. They reach the runner through the environment, so the command is unchanged. */
export class ProbeFiles {
  readonly reportFolder: string;
  readonly folder: string;
  readonly #preload: string;

  /** `setsNodeOptions` says that the command replaces NODE_OPTIONS, so `node` itself must put the probe back. */
  constructor(shipped: string, folder: string, setsNodeOptions: boolean) {
    this.folder = folder;
    this.reportFolder = join(folder, "report");
    this.#preload = `--require ${JSON.stringify(join(folder, "preload.cjs"))}`;
    remove(folder);
    mkdirSync(join(folder, "bin"), { recursive: true });
    this.#layOut(shipped);
    const restore = `case $NODE_OPTIONS in *preload.cjs*) ;; *) export NODE_OPTIONS="$NODE_OPTIONS "${quote(this.#preload)} ;; esac`;
    if (setsNodeOptions) this.#standIn("node", restore);
  }

  /** Empties the report folder for the next run. */
  arm(narrowing: Narrowing | undefined): void {
    this.clear();
    mkdirSync(this.reportFolder);
    if (narrowing === undefined) return;
    writeFileSync(join(this.reportFolder, "narrow.json"), JSON.stringify(narrowing));
  }

  clear(): void {
    remove(this.reportFolder);
  }

  environment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    return {
      DOJO_REPORT: this.reportFolder,
      DOJO_PYTHON_STARTUP: join(this.folder, PYTHON_STARTUP),
      NODE_OPTIONS: [env.NODE_OPTIONS, this.#preload].filter(Boolean).join(" "),
      PATH: [join(this.folder, "bin"), env.PATH].join(delimiter),
    };
  }

  #layOut(shipped: string): void {
    const files = ["preload.cjs", "shim.cjs"];
    const nodeProbes: string[] = [];
    const pythonImports: string[] = [];
    /** Several runners may be verbs of one program, so each program has a branch for each. */
    const branches = new Map<string, string>();
    const shim = `${quote(process.execPath)} ${quote(join(this.folder, "shim.cjs"))}`;
    for (const { name, probe } of RUNNERS) {
      if (probe?.kind === "node") nodeProbes.push(name);
      else if (probe?.kind === "python") {
        files.push(`${probe.module}.py`);
        pythonImports.push(`import ${probe.module}\n`);
      } else if (probe?.kind === "path") {
        const patterns = probe.firstArguments.map((pattern) => pattern.replaceAll(" ", '" "')).join("|");
        const branch = `${patterns}) exec ${shim} ${name} "$dojo_real" "$@" ;; `;
        branches.set(probe.program, (branches.get(probe.program) ?? "") + branch);
      }
    }
    for (const name of files) copyFileSync(join(shipped, name), join(this.folder, name));
    writeFileSync(join(this.folder, NODE_PROBE_LIST), JSON.stringify(nodeProbes));
    writeFileSync(join(this.folder, PYTHON_STARTUP), pythonImports.join(""));
    for (const [program, cases] of branches) this.#standIn(program, `case "$1 $2" in ${cases}esac`);
  }

  #standIn(name: string, step: string): void {
    const real = which(name, "/");
    if (real === undefined) return;
    const script = `#!/bin/sh\ndojo_real=${quote(real)}\nif [ -n "$DOJO_REPORT" ]; then ${step}; fi\nexec "$dojo_real" "$@"\n`;
    writeFileSync(join(this.folder, "bin", name), script, { mode: 0o755 });
  }
}
