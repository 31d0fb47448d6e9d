import { kindOf } from "../chaos/faults/index.ts";
import type { Parameter } from "../chaos/fixture.ts";
import { parseFixtureRef, rangeIn } from "../chaos/fixture-ref.ts";
import type { FixtureLibrary } from "../chaos/library.ts";
import { DojoError } from "../core/errors.ts";
import { findRepository } from "../git/repository.ts";
import { libraryAt } from "../trial/stages/chaos-fixtures.ts";

export interface FixtureSummary {
  name: string;
  path: string;
  description: string;
  parameters: Parameter[];
}

export interface FixtureView extends FixtureSummary {
  text: string;
  /** What it would do. Null until each parameter has a value. */
  faults: string[] | null;
}

export interface FixtureCheck {
  name: string;
  problem: string | null;
}

export async function listFixtures(cwd: string): Promise<FixtureSummary[]> {
  const library = await libraryFor(cwd);
  return library.names().map((name) => {
    try {
      const { path, description, parameters } = library.fixture(name);
      return { name, path, description, parameters };
    } catch (error) {
      if (!(error instanceof DojoError)) throw error;
      return { name, path: "", description: `cannot be read: ${error.message}`, parameters: [] };
    }
  });
}

export async function viewFixture(cwd: string, typed: string): Promise<FixtureView> {
  const [library, ref] = [await libraryFor(cwd), parseFixtureRef(typed)];
  const { name, path, description, parameters, text } = library.fixture(ref.name);
  const isComplete = parameters.every((each) => each.default !== null || each.name in ref.values);
  const ranged = rangeIn([ref]);
  const { faults } = library.compose(ranged?.at(ranged.range.to) ?? [ref], true).chaos;
  return {
    name,
    path,
    description,
    parameters,
    text,
    faults: isComplete ? faults.map((fault) => kindOf(fault).describe(fault)) : null,
  };
}

/** Named fixtures are checked together, as a trial would take them. With none named, each of the repository's own is checked alone. */
export async function checkFixtures(cwd: string, typed: readonly string[]): Promise<FixtureCheck[]> {
  const library = await libraryFor(cwd);
  const check = (names: readonly string[], lenient: boolean): FixtureCheck => {
    const name = names.join(" with ");
    try {
      const refs = names.map(parseFixtureRef);
      const ranged = rangeIn(refs);
      for (const each of ranged ? [ranged.range.from, ranged.range.to].map(ranged.at) : [refs])
        library.compose(each, lenient);
      return { name, problem: null };
    } catch (error) {
      if (!(error instanceof DojoError)) throw error;
      return { name, problem: `${error.message} ${error.hint}` };
    }
  };
  if (typed.length === 0) return [...library.own.keys()].map((name) => check([name], true));
  return [
    check(
      typed,
      typed.every((each) => !each.includes(":")),
    ),
  ];
}

/** Outside a repository there are still the built-in ones. */
async function libraryFor(cwd: string): Promise<FixtureLibrary> {
  return libraryAt((await findRepository(cwd).catch(() => undefined))?.root);
}
