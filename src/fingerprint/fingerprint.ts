import { machine, release } from "node:os";
import { digest, shortDigest } from "../core/digest.ts";
import { inFolder, upwardFrom } from "../core/paths.ts";
import type { Fingerprint, FingerprintPart } from "../core/result.ts";
import { ECOSYSTEMS, LOCKFILES } from "../ecosystems/index.ts";
import type { TreeFiles } from "../git/reader.ts";
import { isSecret, type Variables } from "../process/secrets.ts";

export type Facts = Record<string, string>;

export interface FingerprintSources {
  files: TreeFiles;
  folder: string;
  /** Redacted. */
  command: string;
  setup: string | undefined;
  /** Digests only. */
  heldOut: string;
  sandboxed: boolean;
  /** The commands that a lesson's trial runs beside its own. Redacted. */
  contest: string | undefined;
  /** What the fixtures start and inject, if anything. Redacted. */
  fixture: { names: string; content: string } | undefined;
  /** The version of each built-in service, and the redacted declaration of any other. */
  services?: { versions: Facts; declared: Facts };
  toolchain: Facts;
  /** A description of each installed folder, by its path. */
  installed: Facts;
  declared: readonly string[];
  /** The variables of each carried `.env` file, by its path. */
  envFiles: ReadonlyMap<string, Variables>;
  checkout: string;
}

/** These change what programs do, whichever project it is. */
const ALWAYS_DECLARED = ["TZ", "LANG", "LC_ALL", ...ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.variables ?? [])];

export async function takeFingerprint(sources: FingerprintSources): Promise<Fingerprint> {
  const { folder, command, setup, heldOut, sandboxed, contest, fixture, services } = sources;
  const withoutPaths = (text: string): string => withoutAbsolutePaths(text, sources.checkout);
  const parts = {
    platform: partOf({ system: process.platform, kernel: release().split(/[.-]/, 2).join("."), processor: machine() }),
    toolchain: partOf(sources.toolchain),
    dependencies: partOf({ ...(await lockfileFacts(sources.files, folder)), ...sources.installed }),
    variables: partOf(variableFacts(sources, withoutPaths)),
    command: partOf({
      command: withoutPaths(command),
      folder: folder || ".",
      ...(setup && { setup: withoutPaths(setup) }),
      ...(heldOut && { holdout: heldOut }),
      ...(sandboxed && { sandbox: "on" }),
      ...(contest && { contest: shortDigest(withoutPaths(contest)) }),
    }),
    ...(services && {
      services: partOf({
        ...Object.fromEntries(
          Object.entries(services.declared).map(([name, text]) => [name, shortDigest(withoutPaths(text))]),
        ),
        ...services.versions,
      }),
    }),
    ...(fixture && {
      fixture: partOf({ fixture: withoutPaths(fixture.names), faults: shortDigest(withoutPaths(fixture.content)) }),
    }),
  };
  const digests = Object.entries(parts).map(([name, part]) => `${name} ${part.digest}`);
  return { digest: digest(digests.join("\n")), parts };
}

/** These differ between one terminal or command and the next, and no test should depend on them. */
const PASSING_VARIABLE =
  /^(?:_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|WINDOWID|INIT_CWD|(?:TERM|SSH_|TMUX|XDG_SESSION|GPG_|VSCODE_|ITERM_|npm_|GIT_).*|.*SESSION_ID)$/;

/** A digest of all the variables, declared or not. It is too touchy for a fingerprint, and right for reusing a run. */
export function digestOfAllVariables(): string {
  const variables = Object.entries(process.env).filter(([name]) => !PASSING_VARIABLE.test(name));
  return digest(
    variables
      .map(([name, value = ""]) => `${name}=${isSecret(name, value) ? "" : value}`)
      .sort()
      .join("\0"),
  );
}

/** Each difference in words, such as "node 20.20.2 -> 22.22.0". */
export function describeDrift(before: Fingerprint["parts"], after: Fingerprint["parts"]): string[] {
  return Object.keys({ ...before, ...after }).flatMap((part) => {
    const [old, now] = [before[part]?.facts ?? {}, after[part]?.facts ?? {}];
    return Object.keys({ ...old, ...now })
      .filter((name) => old[name] !== now[name])
      .map((name) => `${name} ${old[name] ?? "absent"} -> ${now[name] ?? "absent"}`);
  });
}

function partOf(unsorted: Facts): FingerprintPart {
  const entries = Object.entries(unsorted).sort(([a], [b]) => (a < b ? -1 : 1));
  return { digest: digest(JSON.stringify(entries)), facts: Object.fromEntries(entries) };
}

async function lockfileFacts(files: TreeFiles, folder: string): Promise<Facts> {
  const paths = upwardFrom(folder).flatMap((above) => LOCKFILES.map((name) => inFolder(above, name)));
  const ids = await Promise.all(paths.map(files.id));
  return Object.fromEntries(paths.flatMap((path, n) => (ids[n] === undefined ? [] : [[path, ids[n].slice(0, 12)]])));
}

function variableFacts({ declared, envFiles }: FingerprintSources, withoutPaths: (text: string) => string): Facts {
  const describe = (name: string, value: string | undefined): string => {
    if (value === undefined) return "unset";
    // A digest of a secret could be guessed at.
    return isSecret(name, value) ? "set" : shortDigest(withoutPaths(value));
  };
  const inFiles = [...envFiles].flatMap(([path, variables]) =>
    Object.entries(variables).map(([name, value]) => [`${path} ${name}`, describe(name, value)]),
  );
  const names = [...ALWAYS_DECLARED, ...declared];
  return Object.fromEntries([...names.map((name) => [name, describe(name, process.env[name])]), ...inFiles]);
}

function withoutAbsolutePaths(text: string, checkout: string): string {
  return text.replaceAll(checkout, ".").replace(/(?<=^|[\s='"]|:(?!\/\/))\/(?:[^\s/'":]+\/)+/g, "");
}
