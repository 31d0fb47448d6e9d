import { existsSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, parse } from "node:path";
import { CELL_OF, CONNECTION_FAILED } from "../../core/contest.ts";
import { ifPresent } from "../../core/files.ts";
import type { Claim } from "../../core/lesson.ts";
import { isWithin, nameOf } from "../../core/paths.ts";
import type { TrialResult } from "../../core/result.ts";
import { listSome, mentions } from "../../core/words.ts";
import { joinNul, splitNul, tryGit } from "../../git/run.ts";
import { commandsOf } from "../../lesson/claim.ts";
import { runsOfTrial } from "../../store/runs.ts";
import { DENIED, NO_NETWORK, REFUSED, type Withheld, withheldFrom } from "../../trial/withheld.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { failureOf } from "./failures.ts";
import type { Control, Unfairness } from "./proving.ts";
import { type UntriedCode, untriedCode } from "./untried-code.ts";

/** A program or package that is not installed, or code that does not parse. A relative path is the project's own. */
const CANNOT_RUN =
  /^.*(?:Cannot find (?:module|package) '(?![./])|No module named|\b(?:Syntax|Indentation)Error\b|: Syntax error|(?:command|: [\w.+-]+:) not found|^dojo: .*: not found).*/m;
const HOME_FOLDER = ["~/", "$HOME", "{HOME}", "homedir(", "expanduser(", "Path.home("];
const MOST_WORDS = 200;
const NO_SANDBOX = "Verify it with --no-sandbox, and with --reset if it changes outside state.";

interface Run {
  checkout: Checkout;
  claim: Claim;
  result: TrialResult;
  control: Control | undefined;
  /** Of the last run in which `prefer` failed. */
  log: string;
  withheld: Withheld;
  code: UntriedCode;
}

/** Something that a run lacked and that the lesson may need. What a control did without, its code does not need. */
export async function unmetNeed(
  checkout: Checkout,
  claim: Claim,
  result: TrialResult,
  control: Control | undefined,
): Promise<Unfairness | undefined> {
  const { run: failed } = failureOf(checkout.store, result, "new");
  if (failed?.timedOut && !control)
    return { cause: "it ran out of time", remedy: "Verify it with a longer --timeout." };
  const [withheld, code] = [await withheldFrom(checkout, result), await untriedCode(checkout, claim, control?.tree)];
  const run = { checkout, claim, result, control, log: failed?.log ?? "", withheld, code };
  for (const find of [hiddenVariables, unsetVariable, missingTool, missingService, ignoredFiles, outsideFiles]) {
    const need = await find(run);
    if (need) return need;
  }
  return undefined;
}

async function hiddenVariables({ withheld, control, log, code }: Run): Promise<Unfairness | undefined> {
  const isAskedFor = async (names: string[]): Promise<boolean> =>
    names.some((name) => mentions(log, name)) || (await code.named(names)).length > 0;
  const hidden: string[] = [];
  // Many tools load such a file unasked.
  for (const [path, names] of withheld.envFiles) if (!control || (await isAskedFor(names))) hidden.push(path);
  hidden.push(...withheld.variables.filter((name) => mentions(log, name)), ...(await code.named(withheld.variables)));
  if (hidden.length === 0) return undefined;
  return { cause: `the sandbox hides ${listSome([...new Set(hidden)])}, which it may need`, remedy: NO_SANDBOX };
}

async function unsetVariable({ claim, log, code, withheld }: Run): Promise<Unfairness | undefined> {
  const commands = commandsOf(claim).join("\n");
  // A fixture's services set variables of their own.
  if (claim.chaos.length > 0) return undefined;
  const typed = [...commands.matchAll(/\$\{?([A-Z][A-Z0-9_]+)(?![\w:-])/g)].map(([, name = ""]) => name);
  const logged = [...new Set(log.match(/\b[A-Z][A-Z0-9_]{2,}\b/g))].slice(0, MOST_WORDS);
  const text = [commands, await code.linesWith([...typed, ...logged])].join("\n");
  const isRead = (name: string): boolean =>
    new RegExp(`(?:\\$\\{?|(?:[eE]nv|ENV)[\\w.:]*\\W{1,3})${name}\\b`).test(text);
  const isSet = (name: string): boolean =>
    process.env[name] !== undefined ||
    withheld.givenVariables.includes(name) ||
    /^(?:DOJO_\w+|PWD|RANDOM)$/.test(name) ||
    new RegExp(`\\b(?:${name}=|(?:for|read) ${name}\\b)`).test(text);
  const unset = [...(code.includesCommands ? typed : []), ...logged.filter(isRead)].find((name) => !isSet(name));
  return unset ? { cause: `${unset} is not set here`, remedy: "Set it, and verify the lesson again." } : undefined;
}

async function missingTool({ log, code }: Run): Promise<Unfairness | undefined> {
  const [line] = CANNOT_RUN.exec(log) ?? [];
  if (line === undefined || code.removed.some((path) => mentions(line, parse(path).name))) return undefined;
  return { cause: "it could not run here", remedy: "Install or mend what its log names, and verify it again." };
}

async function missingService({ checkout, result, control, log }: Run): Promise<Unfairness | undefined> {
  // Only a contest in a Linux sandbox has its connections counted.
  const hasFailed = (text: string | null): boolean =>
    text !== null && (text.includes(CONNECTION_FAILED) || NO_NETWORK.test(text) || REFUSED.test(text));
  const controlRuns = control ? runsOfTrial(checkout.store, control.result.id) : [];
  // A command that waits for its own server, or meets a fixture's faults, has failed connections when it works too.
  const isUsual =
    (control && (result.chaos || result.services?.some(({ start }) => start !== undefined))) ||
    controlRuns.some((run) => run.cell === CELL_OF.prefer && hasFailed(run.log));
  if (isUsual || !hasFailed(log)) return undefined;
  return result.sandbox
    ? { cause: "a connection failed, and the sandbox has no network", remedy: NO_SANDBOX }
    : { cause: "a connection failed", remedy: "Start the service that it needs, and verify it again." };
}

async function ignoredFiles({ checkout, claim, control, log, withheld, code }: Run): Promise<Unfairness | undefined> {
  const { root } = checkout.repository;
  const said = `${log}\n${code.includesCommands ? commandsOf(claim).join("\n") : ""}`;
  const isFile = (path: string): boolean => ifPresent(() => statSync(join(root, path)))?.isFile() ?? false;
  // A commit may ask for an ignored file that this checkout has never had.
  const absent = control ? await ignoredAmong(checkout, claim.folder, `${log} .env`) : [];
  const paths = [...new Set([...withheld.ignored, ...absent])].slice(0, MOST_WORDS);
  const named = new Set(await code.named(paths.map(nameOf)));
  const known = new Set(await code.namedBefore([...named]));
  const needed = paths.filter((path) => {
    const name = nameOf(path);
    // What the control's code names too is more likely its output, and so is a folder.
    if (control) return named.has(name) && (mentions(log, name) || !known.has(name));
    return mentions(said, name) || (isFile(path) && (named.has(name) || mentions(said, parse(name).name)));
  });
  if (needed.length === 0) return undefined;
  return {
    cause: `it may need ${listSome(needed)}, which Git ignores and the run lacked`,
    remedy: "Name that in the `carry` setting, or make it with the `setup` setting, and verify the lesson again.",
  };
}

async function ignoredAmong({ repository }: Checkout, folder: string, text: string): Promise<string[]> {
  const words = [...new Set(text.match(/(?<![\w./-])\.?\w[\w./-]*\w/g))].filter((word) => /^(?!.*\.\.).*\./.test(word));
  const paths = words.slice(-MOST_WORDS).map((word) => join(folder, word));
  const options = { cwd: repository.root, input: joinNul(paths) };
  const ignored = splitNul((await tryGit(["check-ignore", "-z", "--stdin"], options)).stdout.toString());
  return ignored.filter((path) => !existsSync(join(repository.root, path)));
}

async function outsideFiles({ checkout, result, control, log, code }: Run): Promise<Unfairness | undefined> {
  if (!result.sandbox) return undefined;
  const isHidden = (path: string): boolean =>
    [homedir(), tmpdir(), "/tmp", "/var", "/run", "/srv", "/mnt"].some((top) => isWithin(path, top)) &&
    ![checkout.cache, checkout.repository.root].some((top) => isWithin(path, top)) &&
    existsSync(path);
  // Stack traces name toolchains in the home folder, which a control shows to be within reach.
  const text = control ? log.replace(/^\s*(?:at |File ").*/gm, "") : log;
  const paths = text.match(/(?<![\w.])(?:\/[\w.@+-]+){2,}/g) ?? [];
  const reaches = DENIED.test(log) || paths.some(isHidden) || (await code.linesWith(HOME_FOLDER)) !== "";
  return reaches ? { cause: "it may need files outside the sandbox", remedy: NO_SANDBOX } : undefined;
}
