import { isCheck } from "../core/steps.ts";
import { quote } from "../shell/quote.ts";
import { markStep } from "./marks.ts";
import type { Started, StepLog, Variables } from "./run-files.ts";
import type { Step } from "./step.ts";

/** The key of the environment that the command itself started with. */
export const COMMAND_KEY = "command";
/** The shell sets these itself, and the last two are how a step hands over its shell and its arguments. */
const NOT_INHERITED = /^(?:PWD|OLDPWD|SHLVL|_|DOJO_STEP_(?:SHELL|ARGUMENTS))$/;

/** How to start a tree's tests without the steps before them. It lives in memory alone, since it holds secrets. */
export interface DirectRun {
  /** From the first test step on, less the checks. `enter` is shell that gives each its folder and its environment. */
  steps: { step: Step; enter: string }[];
  /** It relies on what the earlier steps wrote. */
  needsOutput: boolean;
}

export interface WholeRun {
  log: StepLog;
  environments: ReadonlyMap<string, Variables>;
  /** Whether the steps before the tests wrote a file in the reality. */
  wroteFiles: boolean;
  /** Each run gets an empty database, which an early step may have to fill. */
  hasServices: boolean;
}

/** Undefined in any doubt that the tests would meet what they met in this run. */
export function directRunAfter({ log, environments, wroteFiles, hasServices }: WholeRun): DirectRun | undefined {
  const { started, omitted } = log;
  const work = started.filter(({ step }) => step.inner === undefined && !isCheck(step.kind));
  const first = work.findIndex(({ step }) => step.kind === "test");
  const base = environments.get(COMMAND_KEY);
  if (first < 0 || base === undefined || base.size === 0 || omitted.some(({ kind }) => kind === "test"))
    return undefined;
  const [early, later] = [work.slice(0, first).map(({ step }) => step), work.slice(first)];
  const isWork = (step: Step): boolean => step.inner === undefined && !isCheck(step.kind);
  const inDoubt =
    started.some(({ step }) => step.isStateful) ||
    // A call whose scripts never came through Dojo's shell ran something that is not in the log.
    started.some(
      ({ step }) => step.inner && step.kind === "test" && !work.some((each) => step.inner?.has(each.step)),
    ) ||
    later.some(({ step, beside }) =>
      beside.filter(isWork).some(({ kind }) => kind !== "test" || step.kind !== "test"),
    ) ||
    // A step that wrote nothing here has its effect elsewhere.
    early.some((step) => !step.isMinor && (hasServices || (!wroteFiles && (step.kind !== "build" || step.reachesOut))));
  if (inDoubt) return undefined;
  const steps = later.flatMap((each) => {
    const enter = entryInto(each, base, environments.get(each.key));
    return enter === undefined ? [] : [{ step: each.step, enter }];
  });
  return steps.length === later.length ? { steps, needsOutput: early.length > 0 } : undefined;
}

/** The line of a direct run, and the variables that it reads. They keep each environment out of the process list. */
export function directLine({ steps }: DirectRun): { line: string; variables: Record<string, string> } {
  const names = steps.map((_, at) => `DOJO_STEP_${at}`);
  const lines = steps.map(({ step }, at) => {
    // The command's own text stands in the line, where its paths are led into the reality.
    const start = step.isTyped ? step.text : 'exec "$dojo_shell" -c "$dojo_line"';
    const marked = markStep(step, `eval "$${names[at]}" || exit; unset ${names.join(" ")}; ${start}`);
    return step.isOptional ? `{ ${marked}; :; }` : marked;
  });
  const variables = Object.fromEntries(steps.map(({ enter }, at) => [`DOJO_STEP_${at}`, enter]));
  return { line: lines.join(" && "), variables };
}

/** Only what the command's own steps changed is set, so that each run still gets its own seed. */
function entryInto({ step, folder }: Started, base: Variables, own: Variables | undefined): string | undefined {
  if (own === undefined || own.size === 0) return undefined;
  const seed = base.get("DOJO_SEED") ?? "";
  const line = step.text + (step.takesArguments ? (own.get("DOJO_STEP_ARGUMENTS") ?? "") : "");
  const isInherited = (name: string): boolean => /^[a-z_]\w*$/i.test(name) && !NOT_INHERITED.test(name);
  const changed = [...own].filter(([name, value]) => isInherited(name) && base.get(name) !== value);
  if (seed !== "" && [line, ...changed.map(([, value]) => value)].some((text) => text.includes(seed))) return undefined;
  const removed = [...base.keys()].filter((name) => isInherited(name) && !own.has(name));
  const exports = changed.map(([name, value]) => {
    const before = base.get(name) ?? "";
    const extended = before !== "" && value.endsWith(`:${before}`);
    return `export ${name}=${extended ? `${quote(value.slice(0, -before.length))}"$${name}"` : quote(value)}`;
  });
  const shell = `dojo_shell=${quote(own.get("DOJO_STEP_SHELL") || "sh")} dojo_line=${quote(line)}`;
  return [shell, ...removed.map((name) => `unset ${name}`), ...exports, `cd ${quote(folder)}`].join("\n");
}
