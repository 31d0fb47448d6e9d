import { join } from "node:path";
import { OWN_FIXTURES } from "../config/paths.ts";
import type { Chaos, Limits, Service } from "../core/chaos.ts";
import { DojoError } from "../core/errors.ts";
import { listFolder, readText } from "../core/files.ts";
import { suggest } from "../core/nearest.ts";
import { missesToRuleOut } from "../stats/e-value.ts";
import { kindOf } from "./faults/index.ts";
import { type Filled, Fixture } from "./fixture.ts";
import { formatSpec, type Spec } from "./spec.ts";

const USUAL_LIMITS: Limits = { faults: 10_000, connections: 512, bytes: 4e9 };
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
export class Library {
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

  compose(specs: readonly Spec[], lenient = false): Composed {
    const parts: Filled[] = [];
    const own = new Set<string>();
    let budget = MOST_PARTS;
    const add = ({ name, values }: Spec, within: readonly Fixture[]): void => {
      const fixture = this.fixture(name, within.at(-1)?.name === name && this.builtIn.has(name));
      if (within.some(({ path }) => path === fixture.path))
        throw new DojoError("bad_fixture", `${fixture.path} includes itself.`, "Take it out of its own `include`.");
      if (budget-- === 0) throw tooMany("fixtures");
      if (fixture.path.startsWith(OWN_FIXTURES)) own.add(name);
      const filled = fixture.fill(values, lenient);
      // Its own services, such as a database, start before those that it includes.
      parts.push(filled);
      for (const spec of filled.includes) add(spec, [...within, fixture]);
    };
    for (const spec of specs) add(spec, []);

    const services = new Map<string, Service>();
    for (const service of parts.flatMap((part) => part.services))
      if (!services.has(service.name)) services.set(service.name, service);
    const chaos = {
      fixtures: specs.map(formatSpec),
      services: [...services.values()],
      faults: parts.flatMap((part) => part.faults),
      limits: limitsOf(parts),
    };
    if (Math.max(chaos.faults.length, services.size) > MOST_PARTS) throw tooMany("faults or services");
    if (!lenient) requireWithinLimits(chaos);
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
function limitsOf(parts: readonly Filled[]): Limits {
  return Object.assign({ ...USUAL_LIMITS }, ...parts.map(({ limits }) => limits).reverse());
}

function repeatOf(parts: readonly Filled[]): number | undefined {
  const declared = parts.flatMap(({ repeat }) => repeat ?? []);
  const chances = parts.flatMap(({ faults }) =>
    faults.flatMap(({ probability }) => (typeof probability === "number" ? [probability] : [])),
  );
  if (declared.length > 0 || chances.length === 0) return declared.length > 0 ? Math.max(...declared) : undefined;
  return Math.min(
    CHANCE_REPEATS.most,
    Math.max(CHANCE_REPEATS.least, missesToRuleOut(Math.max(0.01, Math.min(...chances)))),
  );
}

function requireWithinLimits({ fixtures, faults, services, limits }: Chaos): void {
  const refuse = (problem: string, hint: string): DojoError =>
    new DojoError("bad_fixture", `${fixtures.join(" with ")}: ${problem}.`, hint);
  const caps = { first: "faults", requests: "faults", concurrency: "connections" } as const;
  for (const fault of faults) {
    for (const [key, limit] of Object.entries(caps)) {
      if (Number(fault[key]) > limits[limit])
        throw refuse(
          `${key} is ${fault[key]}, and the limit on ${limit} is ${limits[limit]}`,
          `Lower it, or raise \`${limit}\` under [limits].`,
        );
    }
    const names = services.map(({ name }) => name);
    if (typeof fault.service === "string" && !names.includes(fault.service))
      throw refuse(
        `"${kindOf(fault).describe(fault)}" needs the service "${fault.service}"`,
        names.length > 0 ? suggest(fault.service, names) : "Declare it under [[service]].",
      );
  }
}

function tooMany(what: string): DojoError {
  return new DojoError(
    "bad_fixture",
    `That comes to more than ${MOST_PARTS} ${what}.`,
    "Split it into several trials.",
  );
}
