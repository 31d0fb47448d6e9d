import { join } from "node:path";
import { formatFixtureRef, parseFixtureRef, rangeIn } from "../../chaos/fixture-ref.ts";
import { type Composed, FixtureLibrary, fixtureTexts, linesOf } from "../../chaos/library.ts";
import { OWN_FIXTURES } from "../../config/paths.ts";
import type { Chaos, SweepRange } from "../../core/chaos.ts";
import { packageFile } from "../../core/package-files.ts";
import type { Checkout } from "../../workspace/checkout.ts";

/** The fixtures of a trial, as it was asked for them. */
export interface ResolvedFixtures extends Composed {
  asked: string[];
  /** The shell lines that it runs. */
  lines: string[];
  /** One parameter was given as a range, so a sweep has to choose its value. */
  ranged?: { range: SweepRange; at(value: number): Chaos };
  /** The repository's own fixtures that the checkout has changed, and whose change is not in force. */
  overruled: string[];
  /** Those that the baseline lacks, and that hide a built-in one. */
  displacing: string[];
}

export function libraryAt(
  root: string | undefined,
  committed: ReadonlyMap<string, string> = new Map(),
): FixtureLibrary {
  const own = root === undefined ? [] : fixtureTexts(join(root, OWN_FIXTURES));
  return new FixtureLibrary(fixtureTexts(packageFile("chaos")), new Map([...own, ...committed]));
}

/** A fixture judges a patch, so the baseline's copy counts where it has one. */
export async function resolveFixtures(
  { reader, repository }: Checkout,
  baseline: string,
  typed: readonly string[],
): Promise<ResolvedFixtures> {
  const committed = new Map<string, string>();
  for (const name of (await reader.entries(`${baseline}:${OWN_FIXTURES}`)).keys()) {
    const text = name.endsWith(".toml") ? await reader.text(`${baseline}:${OWN_FIXTURES}/${name}`) : undefined;
    if (text !== undefined) committed.set(name.replace(/\.toml$/, ""), text);
  }
  const [library, onDisk] = [libraryAt(repository.root, committed), fixtureTexts(join(repository.root, OWN_FIXTURES))];
  const refs = typed.map(parseFixtureRef);
  const ranged = rangeIn(refs);
  // Both ends are checked before anything runs.
  if (ranged) library.compose(ranged.at(ranged.range.from));
  const composed = library.compose(ranged?.at(ranged.range.to) ?? refs);
  const plain = (text: string | undefined): string | undefined => text?.replaceAll("\r\n", "\n");
  return {
    ...composed,
    asked: refs.map(formatFixtureRef),
    lines: linesOf(composed.chaos),
    ranged: ranged && { range: ranged.range, at: (value) => library.compose(ranged.at(value)).chaos },
    overruled: composed.own.filter((name) => plain(library.own.get(name)) !== plain(onDisk.get(name))),
    displacing: composed.own.filter((name) => !committed.has(name) && library.builtIn.has(name)),
  };
}
