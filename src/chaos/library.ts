import { join } from "node:path";
import { OWN_FIXTURES } from "../config/paths.ts";
import { LONGEST_MS } from "../config/values.ts";
import type { Chaos, ChaosLimits, Service } from "../core/chaos.ts";
import { DojoError } from "../core/errors.ts";
import { listFolder, readText } from "../core/files.ts";
import { suggest } from "../core/suggest.ts";
import { missesToRuleOut } from "../stats/e-value.ts";
import { kindOf } from "./faults/index.ts";
import { type Filled, Fixture } from "./fixture.ts";
import { type FixtureRef, formatFixtureRef } from "./fixture-ref.ts";

const USUAL_LIMITS: ChaosLimits = { timeMs: LONGEST_MS, faults: 10_000, connections: 512, bytes: 4e9 };
const MOST_PARTS = 32;
const CHANCE_REPEATS = { least: 10, most: 30 };

export interface Composed {
  chaos: Chaos;
  /** How many pairs should look for a difference, where the faults go by chance. */
  repeat: number | undefined;
  /** The names of the repository's own fixtures that went into it. */
  own: string[];
}

export function fixtureTexts(folder: string): Map<string, string> {
  const names = listFolder(folder).filter((name) => /^\w[\w.-]*\.toml$/.test(name));
  return new Map(names.sort().map((name) => [name.replace(/\.toml$/, ""), readText(join(folder, name)) ?? ""]));
}

/** The fixtures that can be named. One of the repository's own hides a built-in one, which only it can then include. */
export class FixtureLibrary {
  constructor(
    readonly builtIn: ReadonlyMap<string, string>,
    readonly own: ReadonlyMap<string, string>,
  ) {}

  names(): string[] {
    return [...new Set([...this.builtIn.keys(), ...this.own.keys()])].sort();
  }

  fixture(name: string, builtInOnly = false): Fixture {
    const own = builtInOnly ? undefined : this.own.get(name);
    const text = own ?? this.builtIn.get(name);
    if (text === undefined)
      throw new DojoError(
        "bad_fixture",
        `There is no fixture "${name}".`,
        `${suggest(name, this.names())} \`dojo chaos list\` lists them.`,
      );
    return new Fixture(name, text, `${own === undefined ? "chaos" : OWN_FIXTURES}/${name}.toml`);
  }

  /** With `lenient`, a fixture is checked on its own: parameters may lack a value, and services may come from elsewhere. */
  compose(refs: readonly FixtureRef[], lenient = false): Composed {
    const parts: (Filled & { isOwn: boolean })[] = [];
    const own = new Set<string>();
    const add = ({ name, values }: FixtureRef, within: readonly Fixture[], mayLack: boolean): void => {
      const fixture = this.fixture(name, within.at(-1)?.name === name && this.builtIn.has(name));
      if (within.some(({ path }) => path === fixture.path))
        throw new DojoError("bad_fixture", `${fixture.path} includes itself.`, "Take it out of its own `include`.");
      if (parts.length === MOST_PARTS) throw tooMany("fixtures");
      const isOwn = fixture.path.startsWith(OWN_FIXTURES);
      if (isOwn) own.add(name);
      const filled = fixture.fill(values, mayLack);
      if (filled.faults.length + filled.services.length + filled.includes.length === 0)
        throw new DojoError(
          "bad_fixture",
          `${fixture.path} does nothing.`,
          "Add a [[fault]], a [[service]] or an `include`.",
        );
      parts.push({ ...filled, isOwn });
      for (const ref of filled.includes) fixture.including(() => add(ref, [...within, fixture], !filled.isComplete));
    };
    for (const ref of refs) add(ref, [], lenient);

    // A built-in fixture's service is only a fallback, and needs the repository's own, such as a database, to be up.
    const ownFirst = parts.toSorted((a, b) => Number(b.isOwn) - Number(a.isOwn));
    const services = new Map<string, Service>();
    for (const service of ownFirst.flatMap((part) => part.services))
      if (!services.has(service.name)) services.set(service.name, service);
    const chaos = {
      fixtures: refs.map(formatFixtureRef),
      services: [...services.values()],
      faults: parts.flatMap((part) => part.faults),
      limits: limitsOf(parts),
    };
    if (Math.max(chaos.faults.length, services.size) > MOST_PARTS) throw tooMany("faults or services");
    requireWithinLimits(chaos);
    if (!lenient || (services.size > 0 && parts.every(({ isComplete }) => isComplete))) requireServices(chaos);
    return { chaos, own: [...own], repeat: repeatOf(parts) };
  }
}

/** The shell lines that it would run. */
export function linesOf({ services, faults }: Chaos): string[] {
  const lines = [
    ...services.flatMap(({ start, ready_command }) => [start, ready_command]),
    ...faults.map(({ check }) => check),
  ];
  return lines.filter((line) => typeof line === "string");
}

/** The first fixture that sets a limit decides it, so that one can loosen what it includes. */
function limitsOf(parts: readonly Filled[]): ChaosLimits {
  return Object.assign({ ...USUAL_LIMITS }, ...parts.map(({ limits }) => limits).reverse());
}

function repeatOf(parts: readonly Filled[]): number | undefined {
  const declared = parts.flatMap(({ repeat }) => repeat ?? []);
  const chances = parts.flatMap(({ faults }) =>
    faults.flatMap(({ probability, abort }) =>
      typeof probability === "number" ? [probability] : typeof abort === "number" && abort % 1 > 0 ? [abort] : [],
    ),
  );
  if (declared.length > 0 || chances.length === 0) return declared.length > 0 ? Math.max(...declared) : undefined;
  return Math.min(
    CHANCE_REPEATS.most,
    Math.max(CHANCE_REPEATS.least, missesToRuleOut(Math.max(0.01, Math.min(...chances)))),
  );
}

function requireWithinLimits(chaos: Chaos): void {
  const caps = { first: "faults", requests: "faults", workers: "faults", concurrency: "connections" } as const;
  for (const fault of chaos.faults) {
    for (const [key, limit] of Object.entries(caps)) {
      if (Number(fault[key]) > chaos.limits[limit])
        throw refuse(
          chaos,
          `${key} is ${fault[key]}, and the limit on ${limit} is ${chaos.limits[limit]}`,
          `Lower it, or raise \`${limit}\` under [limits].`,
        );
    }
  }
}

function requireServices(chaos: Chaos): void {
  const names = chaos.services.map(({ name }) => name);
  for (const fault of chaos.faults) {
    if (typeof fault.service === "string" && !names.includes(fault.service))
      throw refuse(
        chaos,
        `"${kindOf(fault).describe(fault)}" needs the service "${fault.service}"`,
        names.length > 0 ? suggest(fault.service, names) : "Declare it under [[service]].",
      );
  }
}

function refuse({ fixtures }: Chaos, problem: string, hint: string): DojoError {
  return new DojoError("bad_fixture", `${fixtures.join(" with ")}: ${problem}.`, hint);
}

function tooMany(what: string): DojoError {
  return new DojoError(
    "bad_fixture",
    `That comes to more than ${MOST_PARTS} ${what}.`,
    "Split it into several trials.",
  );
}
