import { TEST_LISTS, type TestLists, type TestName } from "../core/result.ts";
import { type TestId, testId, WHOLE_COMMAND, wholeUnit } from "../core/test-id.ts";

const WHOLE_UNIT = "(the file as a whole)";

/** The names by which a result shows tests. */
export function nameTests(lists: TestLists<TestId>, command: string): TestLists {
  const named = ({ kind, unit, name }: TestId): TestName => {
    if (kind === "command") return { name: command, file: null };
    if (kind === "step") return { name: `step: ${name}`, file: null };
    if (kind === "held-out") return { name: `held-out ${name}`, file: null };
    if (kind === "health-check") return { name: `probe: ${name}`, file: null };
    return { name: kind === "unit" ? WHOLE_UNIT : name, file: unit || null };
  };
  return Object.fromEntries(TEST_LISTS.map((list) => [list, lists[list].map(named)])) as TestLists;
}

/** The way back from `nameTests`. A name does not say whether it is a documentation test's, so both ids are given. */
export function idsOf({ name, file }: TestName, command: string): TestId[] {
  if (file === null && name === command) return [WHOLE_COMMAND];
  if (file === null && /^held-out check \d+$/.test(name))
    return [testId("held-out", "", name.replace("held-out ", ""))];
  if (file === null && name.startsWith("probe: ")) return [testId("health-check", "", name.replace("probe: ", ""))];
  if (file === null && name.startsWith("step: ")) return [testId("step", "", name.replace("step: ", ""))];
  if (name === WHOLE_UNIT) return [wholeUnit(file ?? "")];
  return [testId("test", file ?? "", name), testId("doctest", file ?? "", name)];
}
