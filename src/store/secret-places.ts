import type { Store } from "./open.ts";
import type { TrialStart } from "./trials.ts";

/** Where a secret stands in a file of a snapshot, in bytes. Unlike a digest, it gives nothing to guess at. */
export interface SecretPlace {
  blob: string;
  start: number;
  end: number;
}

type Environments = TrialStart["environments"];

/** The places are stored beside a trial's fingerprints, as one more fact about its environment. */
export function withSecretPlaces(
  environments: Environments,
  secretPlaces: readonly SecretPlace[],
): Environments & { secretPlaces?: readonly SecretPlace[] } {
  return secretPlaces.length === 0 ? environments : { ...environments, secretPlaces };
}

/** Of all trials, since a later trial of the same code may run without the variable. */
export function allSecretPlaces(store: Store): SecretPlace[] {
  const sql = `SELECT DISTINCT value ->> 'blob' AS blob, value ->> 'start' AS start, value ->> 'end' AS "end"
    FROM (SELECT environments FROM trials WHERE instr(environments, '"secretPlaces"')), json_each(environments, '$.secretPlaces')`;
  return store.prepare<[], SecretPlace>(sql).all();
}
