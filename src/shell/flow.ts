import type { If, SyntaxNode } from "unbash";
import type { Fallback } from "./command.ts";
import { chained, type Outcomes, outcomesOf, together } from "./conditions.ts";
import { type Context, deeper, subshell } from "./context.ts";
import { expandWord } from "./expand.ts";
import type { ReadingBudget } from "./limits.ts";
import { folderAfter, type Scope } from "./scope.ts";

/** What reading a condition needs of the reader. */
export interface Flow {
  read(node: SyntaxNode, context: Context): unknown;
  /** Of the command that was listed last. */
  lastIndex(): number;
  budget: ReadingBudget;
}

interface Chain {
  commands: readonly SyntaxNode[];
  operators: readonly string[];
}

/** Reads `a && b || c`. A `cd` that fails skips what follows `&&`, and comes back at `||` or after the chain. */
export function readChain({ commands, operators }: Chain, context: Context, flow: Flow): void {
  const { scope } = context;
  const { hasLeft } = scope;
  let lasting = scope.facts;
  let skipping: Fallback[] = [];
  let shown: Outcomes = { passed: [], failed: undefined };
  for (const [index, command] of commands.entries()) {
    const operator = operators[index - 1] ?? "&&";
    const own = outcomesIn(command, scope, flow);
    if (operator === "||") {
      const inside = subshell(context);
      inside.scope.addFallbacks(skipping);
      inside.scope.facts = together(lasting, shown.failed);
      flow.read(command, inside);
      scope.merge(inside.scope);
      if (inside.scope.hasLeft) lasting = together(lasting, shown.passed);
      skipping = [];
    } else {
      scope.facts = together(lasting, shown.passed);
      flow.read(command, context);
      if (scope.hasLeft && !hasLeft) lasting = together(lasting, shown.failed);
      scope.hasLeft = hasLeft;
      skipping = [...skipping, ...scope.takeFallbacks(flow.lastIndex())];
    }
    shown = chained(shown, operator, own);
  }
  scope.addFallbacks(skipping);
  scope.facts = lasting;
}

export function readIf(node: If, context: Context, flow: Flow): void {
  const { scope } = context;
  const { passed, failed } = outcomesIn(node.clause, scope, flow);
  flow.read(node.clause, deeper(context));
  const failures = scope.takeFallbacks(flow.lastIndex());
  const last = node.clause.commands.at(-1);
  const test = last?.type === "Statement" ? last.command : last;
  const isNegated = test?.type === "Pipeline" && test.prefixes.some(({ type }) => type === "Negation");
  const branches = [node.then, ...node.elif, node.else].map((body, index) => {
    const inside = subshell(context);
    inside.scope.facts = together(scope.facts, index === 0 ? passed : failed);
    if ((index === 0) === isNegated) inside.scope.addFallbacks(failures);
    if (body) flow.read(body, inside);
    return inside.scope;
  });
  for (const branch of branches) scope.merge(branch);
  const [only, other] = branches.filter(({ hasLeft }) => !hasLeft);
  if (only && !other) scope.facts = only.facts;
}

/** After a `cd` that stands alone: the line does not go on without it under `set -e`, or once a test found its folder. */
export function dropRuledOut(scope: Scope, at: number): void {
  const isFound = ({ failed }: Fallback): boolean =>
    scope.facts.findLast(({ path }) => path === failed.at(-1)?.target)?.exists === true;
  const failures = scope.takeFallbacks(at);
  if (!scope.stopsOnError) scope.addFallbacks(failures.filter((each) => !isFound(each)));
}

function outcomesIn(node: SyntaxNode, scope: Scope, { budget }: Flow): Outcomes {
  return outcomesOf(node, (word) => {
    // The reader lists the commands of a substitution, so they are passed over here.
    const [path, other] = expandWord(word, { scope: scope.fork(), budget, substitute: () => undefined });
    return path && !other ? folderAfter(scope.folder, path) : undefined;
  });
}
