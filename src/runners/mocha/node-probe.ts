import { resolve } from "node:path";
import { before, describeError, detach, report, SEPARATOR, wanted } from "../probes/channel.ts";
import type { NodeProbe } from "../probes/probe.ts";

interface Runnable {
  /** Also on the copies that parallel workers send. */
  __mocha_id__?: string;
  type?: string;
  file?: string;
  title: string;
  titlePath?(): string[];
}

interface Mocha {
  files: string[];
  options: { bail?: boolean };
  suite: Suite;
}

interface Suite {
  bail(stops: boolean): void;
  suites: Suite[];
}

const STATES = { test: "error", pass: "pass", fail: "fail", pending: "skip", retry: undefined } as const;

export const probe: NodeProbe = { modules: [[/\/node_modules\/mocha\/lib\/mocha\.c?js$/, probeMocha]] };

/** Listens to the runner's events, so the user's reporter stays as it is. A test is an error until it ends. */
function probeMocha(exported: { prototype: object; Runner: { prototype: object } }): void {
  const keys = new Map<unknown, number>();
  let outermost: unknown;
  let outermostMocha: Mocha | undefined;
  before(exported.Runner.prototype, "emit", (runner: unknown, event: string, test: Runnable, error: unknown) => {
    outermost ??= runner;
    if (runner !== outermost || !(event in STATES)) return;
    const message = event === "fail" ? describeError(error) : undefined;
    if (test.type === "hook") return report({ file: test.file, name: "", state: "error", message });
    const key = keys.get(test.__mocha_id__ ?? test) ?? keys.size;
    keys.set(test.__mocha_id__ ?? test, key);
    const name = test.titlePath?.().join(SEPARATOR) ?? test.title;
    report({ key, file: test.file, name, state: STATES[event as keyof typeof STATES], message });
  });
  for (const method of ["loadFiles", "loadFilesAsync", "run"]) {
    before(exported.prototype, method, (mocha: Mocha) => {
      detach();
      const isWanted = wanted();
      mocha.files = mocha.files.filter((file) => isWanted(resolve(file)));
      outermostMocha ??= mocha;
      if (mocha !== outermostMocha) return;
      mocha.options.bail = false;
      neverBail(mocha.suite);
    });
  }
}

/** One failure must not hide the rest. */
function neverBail(suite: Suite): void {
  suite.bail(false);
  suite.suites.forEach(neverBail);
}
