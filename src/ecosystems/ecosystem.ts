import type { Moves } from "../core/relocate.ts";
import type { ListedFiles } from "../git/reader.ts";
import type { Call } from "../shell/calls.ts";
import type { Build, BuildFacts } from "./builds.ts";
import type { Packages } from "./packages.ts";
import type { TestRules } from "./test-rules.ts";

/** A language, with its package managers and tools. */
export interface Ecosystem {
  name: string;
  tests: TestRules;
  /** The test command of a folder that has the markers of one of its projects. */
  usualCommand(project: Project): Promise<string | undefined>;
  /** The test command of a checkout in which no ecosystem has found a project. */
  guessCommand?(root: string): string | undefined;
  toolchain: Toolchain;
  /** The names of the files that fix the versions of dependencies. */
  lockfiles: readonly string[];
  /** Absent where the build fetches what it needs, and nothing is installed for a project. */
  packages?: Packages;
  carried: CarriedFiles;
  buildCache?: BuildCache;
  /** The builds that the tests may need, in the order in which they must run. */
  findBuilds?(facts: BuildFacts): Promise<Build[]>;
  runs: RunHooks;
  outsideEnvironments?: OutsideEnvironmentRules;
  sandbox: SandboxNeeds;
}

export interface Project {
  read(name: string): Promise<string | undefined>;
  /** Its folder from the root, and the whole tree, for what a workspace keeps above or below it. */
  folder: string;
  files: ListedFiles;
  /** The project's folder in the checkout, where its installed programs are. */
  path: string;
}

/** What the fingerprint records of an ecosystem. */
export interface Toolchain {
  /** The compiler or interpreter. */
  tool: string;
  /** The file that shows a project to be written for it. */
  marker: string;
  /** The path or name of `tool`, if a call runs it indirectly. */
  programBehind?(call: Call): string | undefined;
  /** Variables that change what its programs do, whichever project it is. */
  variables?: readonly string[];
}

/** The ignored files that both arms get, by name. */
export interface CarriedFiles {
  settings?: readonly string[];
  /** These choose the code that the tests are built with, so they are part of the fingerprint. */
  dependencyLists?: readonly string[];
}

/** Compiled files that a reality keeps between runs, since the build tool checks them against the source itself. */
export interface BuildCache {
  /** The name of a project's build folder. */
  folder: string;
  /** The folders in a build folder that each hold the output of one configuration. Paths are absolute. */
  outputsIn(buildFolder: string): string[];
  /** The folders of an output that are kept when the reality gets another tree. */
  kept: readonly string[];
  /** Those of them from which source could be recovered. */
  revealsSource: readonly string[];
}

/** Where one reality lies. */
export interface RealityPaths {
  /** The top of its files. */
  root: string;
  /** The path at which a run sees that folder. */
  seenRoot: string;
  /** For Dojo's own files. */
  dir: string;
}

/** What keeps a run to its own reality. */
export interface RunHooks {
  /** Called each time that a reality is filled. */
  prepare?(reality: RealityPaths, layout: RealityLayout): RunSupport;
  /** Edits a run's variables, whose paths already lead into the reality. */
  editVariables(env: NodeJS.ProcessEnv, reality: RealityPaths): void;
  /** Rewrites one word of a command. A word may be a whole shell line. */
  editWord?(word: string, isShellLine: boolean, reality: RealityPaths): string;
}

export interface RealityLayout {
  /** The paths of the user's checkouts, each leading to the reality. */
  checkouts: Moves;
  /** Undefined in a sandbox, which lets no run write to the user's environments. */
  protection: EnvironmentProtection | undefined;
}

export interface EnvironmentProtection {
  /** Folders in which any change is thrown away. */
  safe: readonly string[];
  /** Outside environments, and the reality's copies of them. */
  copies: Moves;
  /** Those that have no copy yet. */
  deferred: readonly string[];
}

export interface RunSupport {
  /** Folders to put first on PATH. */
  binFolders: string[];
  /** Folders that a sandbox must show. */
  readable: string[];
}

/** When the portable tier copies an outside environment. `on-demand` waits until a run tries to change it. */
export type CopyTime = "always" | "on-demand";

/** An outside environment is a folder of installed packages, outside the checkout, that a run could install into. */
export interface OutsideEnvironmentRules {
  isEnvironment(path: string): boolean;
  /** Those that the user's variables or some command lines lead to, by real path. */
  find(root: string, cache: string, lines: readonly string[]): Map<string, CopyTime>;
  /** Those that runs were kept from changing since the last call, and that Dojo can protect. */
  takeRefused(reality: RealityPaths, root: string, cache: string): string[];
  /** Folders that lie in one and are no part of it. Here and below, a key is a path from its top, such as "/bin". */
  foreignKeys: readonly string[];
  /** A large environment's copy has links for most files. This one cannot be a link. */
  mustCopy(key: string, bytes: number): boolean;
  /** This one is a link whatever its size. */
  mustLink(key: string): boolean;
}

/** What the sandbox shows, hides and sets. A folder that it shows holds programs or code, and no credential. */
export interface SandboxNeeds {
  /** From the home folder. */
  homeFolders: readonly string[];
  /** The folders that the user's variables name. */
  namedFolders(env: NodeJS.ProcessEnv): (string | undefined)[];
  /** A folder with one of these is one installation from top to bottom. */
  installationMarks?: readonly string[];
  /** The installation that a program's folder belongs to, where its path tells. */
  installationOf?(programFolder: string): string | undefined;
  /** Files of credentials that may lie in the folders that are shown. */
  secrets?(shown: readonly string[]): string[];
  variables?: Readonly<Record<string, string>>;
  /** Caches that each sandboxed reality keeps for itself: the variable, and a name for its folder. */
  caches?: Readonly<Record<string, string>>;
}
