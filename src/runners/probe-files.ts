import { copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { remove } from "../core/files.ts";
import { which } from "../process/which.ts";
import { quote } from "../shell/quote.ts";
import type { Narrowing } from "./probes/channel.ts";

const PROBES = ["preload.cjs", "shim.cjs", "dojo_pytest.py"];
const SHIMMED = ["go", "cargo"];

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
    for (const name of PROBES) copyFileSync(join(shipped, name), join(folder, name));
    const shim = `${quote(process.execPath)} ${quote(join(folder, "shim.cjs"))}`;
    for (const name of SHIMMED) {
      this.#standIn(
        name,
        (real) =>
          `case "$1 $2" in "test "*|"t "*|+*" test"|--*" test"|-[qv]" test") exec ${shim} ${name} ${real} "$@" ;; esac`,
      );
    }
    const restore = `case $NODE_OPTIONS in *preload.cjs*) ;; *) export NODE_OPTIONS="$NODE_OPTIONS "${quote(this.#preload)} ;; esac`;
    if (setsNodeOptions) this.#standIn("node", () => restore);
  }

  /** Empties the report folder for the next run. */
  arm(narrowing: Narrowing | undefined): void {
    this.clear();
    mkdirSync(this.reportFolder);
    if (narrowing === undefined) return;
    const present = { ...narrowing, only: narrowing.only.filter((file) => existsSync(file)) };
    writeFileSync(join(this.reportFolder, "narrow.json"), JSON.stringify(present));
  }

  clear(): void {
    remove(this.reportFolder);
  }

  environment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    return {
      DOJO_REPORT: this.reportFolder,
      DOJO_PYTHON_STARTUP: join(this.folder, "dojo_pytest.py"),
      NODE_OPTIONS: [env.NODE_OPTIONS, this.#preload].filter(Boolean).join(" "),
      PATH: [join(this.folder, "bin"), env.PATH].join(delimiter),
    };
  }

  #standIn(name: string, step: (real: string) => string): void {
    const real = which(name, "/");
    if (real === undefined) return;
    const script = `#!/bin/sh\nif [ -n "$DOJO_REPORT" ]; then ${step(quote(real))}; fi\nexec ${quote(real)} "$@"\n`;
    writeFileSync(join(this.folder, "bin", name), script, { mode: 0o755 });
  }
}
