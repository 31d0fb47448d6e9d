import type { Graft } from "./graft.ts";

interface TestItem {
  /** Its module path and name, which pair it with its twin in the other version. */
  key: string;
  module: string;
  start: number;
  end: number;
}

interface Outline {
  items: TestItem[];
  /** Where each inline module closes. */
  moduleEnds: Map<string, number>;
}

/** Comments, strings and characters, in which a brace or an attribute means nothing. */
const OPAQUE =
  /\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|\bb?r(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[^'][^']{0,8}|\\')'/gu;
const LANDMARK = /(?:#\[(?:[^[\]]|\[[^\]]*\])*\]\s*)+|\bmod\s+(\w+)\s*\{|[{}]/g;
const TEST_ATTRIBUTE = /#\[\s*(?:\w+::)*(?:test|rstest|test_case)\b/;
const CONDITION = /#\[\s*cfg\s*(\([^\]]*)/dg;
const FOR_TESTING = /^(?:test|doctest|fuzzing|miri)$|"(?:.*[-_])?(?:test|mock|bench|fuzz)/;

/** Crosses `#[cfg(test)]` and `#[test]` items, which sit inside source files. */
export const graftRust: Graft = (source, tests) => {
  const own = outline(source);
  const donor = outline(tests).items;
  const donated = new Map(donor.map((item) => [item.key, tests.slice(item.start, item.end)]));
  const ownKeys = new Set(own.items.map(({ key }) => key));
  const edits = own.items.map(({ key, start, end }) => ({ start, end, text: donated.get(key) ?? "" }));
  for (const { key, module } of donor.filter((item) => !ownKeys.has(item.key))) {
    const at = own.moduleEnds.get(module) ?? source.length;
    edits.push({ start: at, end: at, text: `\n${donated.get(key)}\n` });
  }
  edits.sort((a, b) => a.start - b.start);
  const pieces = edits.map(({ start, text }, at) => source.slice(edits[at - 1]?.end ?? 0, start) + text);
  return pieces.join("") + source.slice(edits.at(-1)?.end ?? 0);
};

function outline(text: string): Outline {
  const code = text.replace(OPAQUE, (found) => " ".repeat(found.length));
  const result: Outline = { items: [], moduleEnds: new Map() };
  const open: (string | undefined)[] = [];
  const modulePath = (): string => open.filter((name) => name !== undefined).join("::");
  const counts = new Map<string, number>();
  const landmark = new RegExp(LANDMARK);
  for (let match = landmark.exec(code); match; match = landmark.exec(code)) {
    const [found, moduleName] = match;
    if (found === "}") {
      if (open.at(-1) !== undefined) result.moduleEnds.set(modulePath(), match.index);
      open.pop();
    } else if (!found.startsWith("#")) {
      open.push(moduleName);
    } else if (!open.includes(undefined) && marksTest(found, text.slice(match.index, landmark.lastIndex))) {
      const end = endOfItem(code, landmark.lastIndex);
      const heading = /^[^{(;=]*/.exec(code.slice(landmark.lastIndex, end))?.[0].replace(/\s+/g, " ").trim();
      const name = `${modulePath()} ${heading}`;
      const twins = counts.get(name) ?? 0;
      counts.set(name, twins + 1);
      result.items.push({ key: `${name}#${twins}`, module: modulePath(), start: match.index, end });
      landmark.lastIndex = end;
    }
  }
  return result;
}

/** `bare` is the attributes with their strings and comments blanked. */
function marksTest(bare: string, attributes: string): boolean {
  const conditions = [...bare.matchAll(CONDITION)].filter(([found]) => /\btest\b/.test(found));
  return (
    TEST_ATTRIBUTE.test(bare) ||
    conditions.some(({ indices }) => holdsOnlyInTests(attributes.slice(...(indices?.[1] ?? []))))
  );
}

/** An item under `cfg(any(feature = "std", test))` is source, since users' builds have it too. */
function holdsOnlyInTests(condition: string): boolean {
  const open: { operator: string; operands: boolean[] }[] = [];
  for (const [token, operator] of condition.matchAll(/(\w*)\s*\(|\)|\w+(?:\s*=\s*"[^"]*")?/g)) {
    if (operator !== undefined) {
      open.push({ operator, operands: [] });
      continue;
    }
    const closed = token === ")" ? open.pop() : undefined;
    const holds = closed
      ? closed.operator !== "not" && closed.operands[closed.operator === "any" ? "every" : "some"](Boolean)
      : FOR_TESTING.test(token);
    if (open.length === 0) return holds;
    open.at(-1)?.operands.push(holds);
  }
  return false;
}

function endOfItem(code: string, start: number): number {
  let depth = 0;
  for (let at = start; at < code.length; at++) {
    const character = code.charAt(at);
    if ("{([".includes(character)) depth++;
    else if ("})]".includes(character)) depth--;
    if (depth === 0 && (character === ";" || (character === "}" && code[at + 1] !== ";"))) return at + 1;
  }
  return code.length;
}
