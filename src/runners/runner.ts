import type { Call } from "../shell/calls.ts";

/**
 * All that Dojo knows of one test runner. Each has a folder beside this file, and a line in `registry.ts`.
 * A unit is what a runner reports tests under: a file, or a package or crate where the language builds those.
 */
export interface Runner {
  /** The name of its folder. */
  name: string;
  /** The name of the ecosystem whose tools and packages it runs on. */
  ecosystem: string;
  /** It is part of the language's own tools, so a project in that language is sure to use it. */
  isStandard?: boolean;
  /** Whether a call starts it. */
  matches(call: Call): boolean;
  /** The test files that a call names, as typed. It is asked of every call, since other programs pass files on to runners. */
  filesNamedBy?(call: Call): string[];
  output: OutputPatterns;
  /** Without one, a run is judged by its exit code. */
  probe?: Probe;
  /** Whether the probe leaves out the units that a narrowed run does not ask for. */
  narrowsByFile: boolean;
  /** Whether nothing that one unit leaves in memory can reach another. In doubt it is false. */
  isolatesFiles(call: Call, settings: SettingsReader): boolean | Promise<boolean>;
  /** The unit of a test file, where that is not the file itself or its name does not show it to be a test. */
  unitOfTestFile?(path: string): string | undefined;
  /** The units that a change to a file concerns, given all that are known. Undefined for a file that it has no rule for. */
  unitsConcerned?(path: string, units: ReadonlySet<string>): string[] | undefined;
  /** Matches the paths of its settings files. They travel with the tests. */
  settingsFiles?: RegExp;
  /** The key of its settings in a project's manifest, such as package.json. */
  settingsKey?: string;
}

/** What a runner prints. They tell why a run gave no result, and never decide a test's state. */
export interface OutputPatterns {
  ranTests: RegExp;
  foundNoTests: RegExp;
  couldNotStart?: RegExp;
  notInstalled?: RegExp;
}

/** How the code that reports each result gets into the runner. That code is in the runner's folder. */
export type Probe =
  /** `node-probe.ts` exports a `NodeProbe` named `probe`, which every Node process of a run loads. */
  | { kind: "node" }
  /** `path-probe.ts` exports a `PathProbe` named `probe`. It runs in place of `program` when a shell pattern matches "$1 $2". */
  | { kind: "path"; program: string; firstArguments: string[] }
  /** Every Python process of a run imports this module as it starts. */
  | { kind: "python"; module: string };

/** The texts of the files whose paths match, in a call's folder and in those above it. */
export type SettingsReader = (path: RegExp) => Promise<string[]>;

/** A call as one line, with its program's name in place of its path. */
export function textOfCall({ name, args }: Call): string {
  return [name, ...args].join(" ");
}

/** The arguments that are not options. An option's value is among them. */
export function operandsOf({ args }: Call): string[] {
  return args.filter((arg) => !arg.startsWith("-"));
}
