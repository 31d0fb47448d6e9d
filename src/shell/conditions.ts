import type { SyntaxNode, Word } from "unbash";
import type { Fact } from "./command.ts";

/** What a command's exit code shows about paths. */
export interface Outcomes {
  passed: Fact[];
  /** Undefined for a command that does not fail. */
  failed: Fact[] | undefined;
}

type PathOf = (word: Word) => string | undefined;

const NOTHING: Outcomes = { passed: [], failed: [] };
const MOST_FACTS = 16;

/** Reads tests such as `[ -f .env ]` and `[[ ! -d build ]]`, alone or in a chain. */
export function outcomesOf(node: SyntaxNode, pathOf: PathOf): Outcomes {
  const of = (inner: SyntaxNode | undefined): Outcomes => (inner ? outcomesOf(inner, pathOf) : NOTHING);
  switch (node.type) {
    case "CompoundList":
      return of(node.commands.at(-1));
    case "BraceGroup":
      return of(node.body);
    case "Statement":
      return of(node.command);
    case "Pipeline":
      if (node.commands.length > 1) return NOTHING;
      return negated(of(node.commands[0]), node.prefixes.filter(({ type }) => type === "Negation").length);
    case "AndOr":
      return node.commands.map(of).reduce((left, right, at) => chained(left, node.operators[at - 1], right));
    case "TestLogical":
      return node.operands.map(of).reduce((left, right) => chained(left, node.operator, right));
    case "TestCommand":
    case "TestGroup":
      return of(node.expression);
    case "TestNot":
      return negated(of(node.operand), node.negations.length);
    case "TestUnary":
      return tested(node.operator, node.operand, pathOf);
    case "Command": {
      const name = node.name?.value ?? "";
      if (/^(?:echo|printf|true|:)$/.test(name)) return { passed: [], failed: undefined };
      if (name !== "[" && name !== "test") return NOTHING;
      const words = node.args.filter((word) => word.type === "Word").filter(({ value }) => value !== "]");
      const negations = Number(words[0]?.value === "!");
      const [operator, operand, more] = words.slice(negations);
      return operator && operand && !more ? negated(tested(operator.value, operand, pathOf), negations) : NOTHING;
    }
    default:
      return NOTHING;
  }
}

export function chained(left: Outcomes, operator: string | undefined, right: Outcomes): Outcomes {
  return operator === "&&"
    ? {
        passed: together(left.passed, right.passed),
        failed: left.failed && right.failed ? [] : (left.failed ?? right.failed),
      }
    : { passed: [], failed: right.failed && together(left.failed, right.failed) };
}

/** The later facts come last, and the oldest are dropped. */
export function together(earlier: Fact[] = [], later: Fact[] = []): Fact[] {
  return later.length === 0 ? earlier : [...earlier, ...later].slice(-MOST_FACTS);
}

function negated(outcomes: Outcomes, times: number): Outcomes {
  return times % 2 === 0 ? outcomes : { passed: outcomes.failed ?? [], failed: outcomes.passed };
}

function tested(operator: string, operand: Word, pathOf: PathOf): Outcomes {
  const path = /^-[defrs]$/.test(operator) ? pathOf(operand) : undefined;
  return path === undefined ? NOTHING : { passed: [{ path, exists: true }], failed: [{ path, exists: false }] };
}
