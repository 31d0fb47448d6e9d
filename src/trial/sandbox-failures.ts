import { nameOf } from "../core/paths.ts";
import type { Notice } from "../core/result.ts";
import { listSome, mentions, mentionsPath } from "../core/words.ts";
import { listTests } from "../verdict/test-lists.ts";
import type { TrialState } from "../verdict/trial-state.ts";
import type { PreparedTrial } from "./context.ts";
import { failureText } from "./explain.ts";
import type { CellFailure } from "./run-cell.ts";
import { DENIED, NO_NETWORK, REFUSED, type Withheld, withheldFrom } from "./withheld.ts";

/** Reading the failures of more would change no advice. */
const MOST_TESTS_READ = 50;
const SERVER_VARIABLE = /DATABASE|REDIS|POSTGRES|MYSQL|^PG|^DB_/;
const USE_SERVICES = 'For a database, set `services`, as in `services = ["postgres"]`.';

interface Obstacle {
  /** What the sandbox lacks. */
  lacks: string;
  remedy: string;
}

export interface SandboxFailures {
  notice: Notice;
  /** What the sandbox lacks, if that accounts for every failure. */
  lacks?: string;
}

/** What the sandbox has to do with the candidate's failing tests. They cannot be tried outside it, so their errors must tell. */
export async function sandboxFailures(
  { spec, context }: PreparedTrial,
  state: TrialState,
  failures: ReadonlyMap<string, CellFailure>,
): Promise<SandboxFailures | undefined> {
  const { broken, stillFailing } = listTests(state);
  const failure = failures.get(state.cells["new/new"]);
  const tests = [...broken, ...stillFailing].filter(({ kind }) => kind !== "held-out").slice(0, MOST_TESTS_READ);
  if (failure === undefined || tests.length === 0) return undefined;
  const withheld = await withheldFrom(context.checkout, spec.inputs);
  const found: (Obstacle | undefined)[] = [];
  for (const test of tests)
    found.push(
      obstacleIn(await failureText(state, "new/new", test, failure, context.redact), withheld, broken.includes(test)),
    );

  const obstacles = found.filter((each) => each !== undefined);
  if (obstacles.length === 0 && stillFailing.length === 0) return undefined;
  const lacks = listSome([...new Set(obstacles.map((each) => each.lacks))]);
  const remedies = [...new Set(obstacles.map(({ remedy }) => remedy))];
  const outside = context.options.forAgent
    ? "Or ask the user to run `dojo trial`, which uses no sandbox."
    : "Or run the trial without --sandbox.";
  const message =
    obstacles.length === 0
      ? `The tests ran in the sandbox, which has no ${listSome(["network", ...withheld.envFiles.keys()])}. If they pass by hand, that may be why. ${USE_SERVICES} ${outside}`
      : `The sandbox has no ${lacks}, which the failures point to. ${remedies.join(" ")} ${outside}`;
  return { notice: { code: "sandbox", message }, lacks: found.includes(undefined) ? undefined : lacks };
}

function obstacleIn(error: string, { envFiles, variables, ignored }: Withheld, isNew: boolean): Obstacle | undefined {
  for (const [path, names] of envFiles) {
    const name = names.find((each) => mentions(error, each));
    if (name === undefined) continue;
    const carry = `If ${path} holds no secret, name it in the \`carry\` setting and commit that.`;
    return { lacks: path, remedy: SERVER_VARIABLE.test(name) ? `${USE_SERVICES} ${carry}` : carry };
  }
  const variable = variables.find((name) => mentions(error, name));
  if (variable !== undefined) {
    const dummy = `Give ${variable} a dummy value in the test command.`;
    return { lacks: variable, remedy: SERVER_VARIABLE.test(variable) ? USE_SERVICES : dummy };
  }
  const file = ignored.find((path) => mentionsPath(error, nameOf(path)));
  if (file !== undefined) return { lacks: file, remedy: `Name ${file} in the \`carry\` setting.` };
  // Where the baseline could connect, the server is the tests' own, and the patch has broken it.
  if (NO_NETWORK.test(error) || (REFUSED.test(error) && !isNew)) return { lacks: "network", remedy: USE_SERVICES };
  if (DENIED.test(error))
    return { lacks: "write access outside the repository", remedy: "Have the tests write in the temp folder." };
  return undefined;
}
