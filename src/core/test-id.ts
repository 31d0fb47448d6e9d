/**
 * A `command` stands for an exit code that no test explains, and a `unit` for a whole unit, which fails when it cannot
 * be loaded. A `step` is a part of the command that is judged by its exit code, such as a linter.
 * Held-out checks and a fixture's health checks run beside the command.
 */
export const TEST_KINDS = ["command", "unit", "test", "doctest", "step", "held-out", "health-check", "metric"] as const;
export type TestKind = (typeof TEST_KINDS)[number];

/** Equal ids are one object, so they can be compared with `===` and used as keys. Only `testId` makes them. */
export interface TestId {
  readonly kind: TestKind;
  /** The file, Go package or Rust crate that holds it, from the root. Empty where there is none, or none is known. */
  readonly unit: string;
  readonly name: string;
}

type IdsOfUnit = Partial<Record<TestKind, Map<string, TestId>>>;

/** An id keeps those of its unit alive, and a server forgets a unit once it holds none of them. */
const units = new Map<string, WeakRef<IdsOfUnit>>();
const unitsInUse = new WeakMap<TestId, IdsOfUnit>();

export function testId(kind: TestKind, unit: string, name: string): TestId {
  let ids = units.get(unit)?.deref();
  if (ids === undefined) {
    ids = {};
    units.set(unit, new WeakRef(ids));
  }
  ids[kind] ??= new Map();
  let id = ids[kind].get(name);
  if (id === undefined) {
    id = { kind, unit, name };
    ids[kind].set(name, id);
    unitsInUse.set(id, ids);
  }
  return id;
}

export const WHOLE_COMMAND = testId("command", "", "");

export function wholeUnit(unit: string): TestId {
  return testId("unit", unit, "");
}

export function isWholeUnit({ kind }: TestId): boolean {
  return kind === "unit";
}

export function isStep({ kind }: TestId): boolean {
  return kind === "step";
}

/** A check that is none of the command's own tests. */
export function isExtraCheck({ kind }: TestId): boolean {
  return kind === "step" || kind === "held-out" || kind === "health-check";
}
