import { findSecretAssignments } from "./secret-assignments.ts";

export type Variables = Readonly<Record<string, string | undefined>>;

export const HOLDS_VARIABLES = /^\.env|^\.npmrc$/;

const SECRET_NAME =
  /secret|token|passw(?:or)?d|passphrase|credential|api_?key|(?:^|_)(?:key|pass|pw|pwd|pat|auth|authorization|dsn|salt|cookie|webhook)(?:_|$)/i;
/** These say where a secret is, or who holds it. */
const HARMLESS_NAME = /^(?:old)?pwd$|_(?:file|path|dir|sock|parallelism|enabled|type|provider)$|^git_config_key/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
/** Masking "true" or "test" wherever it stands would ruin a log and hide nothing. */
export const SHORTEST_SECRET = 6;

export function isSecret(name: string, value: string): boolean {
  return isSecretName(name) || URL_PASSWORD.test(value);
}

/** The exact strings to mask, longest first so that one inside another leaves no remainder. */
export function secretValues(sources: readonly Variables[]): string[] {
  const values = sources
    .flatMap((variables) => Object.entries(variables))
    .flatMap(([name, value = ""]) =>
      isSecretName(name)
        ? [value, ...value.split(/\r?\n/), encodeURIComponent(value), JSON.stringify(value).slice(1, -1)]
        : passwordsIn(value),
    )
    .filter((value) => value.length >= SHORTEST_SECRET);
  return [...new Set(values)].sort((a, b) => b.length - a.length);
}

function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !HARMLESS_NAME.test(name);
}

/** Of a URL or a connection string. */
function passwordsIn(value: string): string[] {
  const assigned = /(?:password|pwd)=/i.test(value) ? findSecretAssignments(value) : [];
  return [URL_PASSWORD.exec(value)?.[1] ?? "", ...assigned.map(({ start, end }) => value.slice(start, end))];
}
