import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  describeError,
  detach,
  inProjectOrder,
  narrowing,
  report,
  SEPARATOR,
  safely,
  wanted,
} from "../probes/channel.ts";
import type { NodeProbe } from "../probes/probe.ts";

interface Task {
  name: string;
  filepath?: string;
  projectName?: string;
  fails?: boolean;
  tasks?: Task[];
  result?: { state: string; errors?: unknown[] };
}

interface Vitest {
  config: { passWithNoTests?: boolean; bail?: number };
  projects?: { config: { bail?: number } }[];
  reporters: object[];
  state: { getFiles(): Task[] };
}

/** A path in old versions, then a pair, then an object. */
type Specification = string | { moduleId?: string; 1?: string };

interface Sequencer {
  ctx: Vitest;
  sort(files: Specification[]): Promise<Specification[]>;
}

export const probe: NodeProbe = {
  command: [/\/vitest\/vitest\.mjs$/, (main) => probeVitest(dirname(main)).catch(() => undefined)],
};

/**
 * A reporter given by flag would replace those in the user's settings. The sequencer sees both the files and the
 * running instance, so the probe narrows there and adds itself beside them.
 */
async function probeVitest(packageFolder: string): Promise<void> {
  detach();
  const { BaseSequencer } = (await import(pathToFileURL(join(packageFolder, "dist/node.js")).href)) as {
    BaseSequencer: { prototype: Sequencer };
  };
  const { sort } = BaseSequencer.prototype;
  let listening = false;
  BaseSequencer.prototype.sort = function (this: Sequencer, files) {
    if (!listening) safely(() => listen(this.ctx));
    listening = true;
    const isWanted = wanted();
    return sort.call(
      this,
      files.filter((file) => isWanted(typeof file === "string" ? file : (file.moduleId ?? file[1] ?? ""))),
    );
  };
}

function listen(vitest: Vitest): void {
  if (narrowing()) vitest.config.passWithNoTests = true;
  // One failure must not hide the rest.
  for (const { config } of [vitest, ...(vitest.projects ?? [])]) config.bail = 0;
  let reported = false;
  const finish = (): void => {
    if (!reported)
      safely(() => inProjectOrder(vitest.state.getFiles(), (file) => file.projectName).forEach(reportFile));
    reported = true;
  };
  vitest.reporters.push({ onFinished: finish, onTestRunEnd: finish });
}

function reportFile(top: Task): void {
  const file = top.filepath;
  const visit = (task: Task, path: string[]): void => {
    const [error] = task.result?.errors ?? [];
    const message = error === undefined ? undefined : describeError(error);
    const state = task.result?.state;
    if (task.tasks === undefined) {
      report({
        file,
        name: path.join(SEPARATOR),
        state: (state === "pass" && !task.fails) || state === "fail" ? state : "skip",
        message,
      });
    } else if (state === "fail" && message !== undefined) {
      // A hook or an import failed. The tests that it kept from running share the file's state.
      report({ file, name: "", state: "error", message });
      for (const child of task.tasks)
        if (/^(?:pass|fail)$/.test(child.result?.state ?? "")) visit(child, [...path, child.name]);
    } else {
      for (const child of task.tasks) visit(child, [...path, child.name]);
    }
  };
  visit(top, []);
}
