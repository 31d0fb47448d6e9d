import { parseBytes } from "../config/values.ts";
import type { SweepRange } from "../core/chaos.ts";
import { LONGEST_AMOUNT, parseDurationMs } from "../core/duration.ts";
import { DojoError } from "../core/errors.ts";

const VALUES_IN_A_SWEEP = 1000;
const LONGEST_REF = 32_000;
const SHARES = ["probability", "abort"];

/** A fixture as it is asked for: `name:key=value,key=value`. */
export interface FixtureRef {
  name: string;
  values: Record<string, string>;
}

export function parseFixtureRef(typed: string): FixtureRef {
  if (typed.length > LONGEST_REF)
    throw new DojoError(
      "bad_fixture",
      `A fixture's name and parameters are over ${LONGEST_REF} characters.`,
      "Shorten them.",
    );
  const [, name = "", rest] = /^([^:]*)(?::(.*))?$/s.exec(typed.trim()) ?? [];
  // A value may hold a comma.
  const pairs = (rest ? rest.split(/,\s*(?=[\w-]+=)/) : []).map(
    (pair) => /^\s*([\w-]+)=(.*)$/s.exec(pair)?.slice(1) ?? [],
  );
  const keys = pairs.map(([key]) => key);
  if (!/^\w[\w.-]*$/.test(name) || keys.includes(undefined) || new Set(keys).size < keys.length) {
    const hint =
      "Write its name, then each parameter once: flaky-tool:name=curl,first=2. `dojo chaos list` lists the names.";
    throw new DojoError("bad_fixture", `"${typed}" does not name a fixture.`, hint);
  }
  return { name: name.replace(/\.toml$/, ""), values: Object.fromEntries(pairs) };
}

export function formatFixtureRef({ name, values }: FixtureRef): string {
  const pairs = Object.entries(values).map(([key, value]) => `${key}=${value}`);
  return pairs.length === 0 ? name : `${name}:${pairs.join(",")}`;
}

export interface RangedFixtures {
  range: SweepRange;
  at(value: number): FixtureRef[];
}

/** The one parameter that is given as FROM..TO or FROM..TO/STEP, if there is one. */
export function rangeIn(refs: readonly FixtureRef[]): RangedFixtures | undefined {
  const found = refs.flatMap((ref) =>
    Object.entries(ref.values).flatMap(([parameter, value]) => {
      if (value.length > LONGEST_AMOUNT) return [];
      const ends = /^(\d[\w.]*?)\.\.(\d[\w.]*)(?:\/(\d[\w.]*))?$/.exec(value);
      return ends ? [{ ref, range: rangeOf(parameter, value, ends.slice(1).filter(Boolean)) }] : [];
    }),
  );
  if (found.length > 1)
    throw new DojoError("usage", "Only one parameter can be a range.", "Give the others one value each.");
  const [{ ref, range } = { ref: undefined, range: undefined }] = found;
  if (ref === undefined) return undefined;
  const at = (value: number): FixtureRef[] =>
    refs.map((each) =>
      each === ref ? { ...ref, values: { ...ref.values, [range.parameter]: `${value}${range.unit}` } } : each,
    );
  return { range, at };
}

function rangeOf(parameter: string, typed: string, texts: string[]): SweepRange {
  const unit = texts.some((text) => parseDurationMs(text) !== undefined) ? "ms" : /b/i.test(typed) ? "B" : "";
  const parse = { ms: parseDurationMs, B: parseBytes, "": Number }[unit];
  const [from = Number.NaN, to = Number.NaN, step] = texts.map((text) =>
    text === "0" ? 0 : (parse(text) ?? Number.NaN),
  );
  if (!(from < to) || !Number.isFinite(to) || !((step ?? 1) > 0)) {
    const hint = "Write it from low to high, with a unit on each end: delay=0ms..5s, or with a step, first=0..100/5.";
    throw new DojoError("usage", `${parameter}=${typed} is not a range.`, hint);
  }
  const finest = unit === "" && (SHARES.includes(parameter) || typed.replace("..", "").includes(".")) ? 0.01 : 1;
  const round = 10 ** Math.ceil(Math.log10((to - from) / VALUES_IN_A_SWEEP));
  return { parameter, from, to, unit, step: step ?? Math.max(finest, round) };
}
