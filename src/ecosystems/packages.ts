import type { Moves } from "../core/relocate.ts";
import type { ListedFiles, TreeFiles } from "../git/reader.ts";
import type { Repository } from "../git/repository.ts";
import type { Call } from "../shell/calls.ts";

/** An installed folder (or file) that a reality needs and Git does not hold. */
export interface Dependency {
  /** Its place in a reality. */
  path: string;
  /** Its real path on disk. */
  source: string;
  /** The checkout that it was installed for, whose path it may name. */
  origin: string;
}

/** How an ecosystem installs a project's dependencies. */
export interface Packages {
  /** The name of the file in which a project declares them. */
  manifest: string;
  /** Where a project has the lockfiles of several, the first wins. */
  managers: readonly PackageManager[];
  /** Present where an arm can be installed from its manifest, when that has changed and no lockfile has. */
  manifestInstall?: ManifestInstall;
  /** A call by which the user's own command installs. */
  installCall: RegExp;
  /** Whether a path that Git does not track is a dependency. */
  isDependency(path: string, root: string): boolean;
  /** Whether a dependency is one that the managers fill. */
  owns(dependency: Dependency): boolean;
  /** The dependencies that a checkout uses and does not hold. */
  findElsewhere?(repository: Repository, inside: readonly Dependency[]): Promise<Dependency[]>;
  /** The names and versions in a dependency, with no absolute path. It may be another ecosystem's. */
  listInstalled(source: string): string[];
  /** Defined for an installed file that may hold absolute paths. The key is its path from the dependency's top. */
  relocatorFor?(key: string, dependency: Dependency): Relocator | undefined;
  /** Caches among the dependencies, which the user's own tools write to all the time. */
  liveCaches?: readonly string[];
  /** An install changes a copy of the user's folder, since the lockfile may not list all that the tests need. */
  amendsInstall?: boolean;
  /** An install also fills folders in the project's subfolders. */
  fillsSubfolders?: boolean;
  /** A project's folder of `.patch` files, which an install applies to packages. */
  patchesFolder?: string;
  /** Present where a project for which the user has nothing installed can be given an install. */
  firstInstall?: {
    /** Whether a call may need the packages. One that starts a test runner of this ecosystem always does. */
    usesPackages(call: Call): boolean;
    declaresPackages(project: string, files: TreeFiles): Promise<boolean>;
  };
  /** Whether a changed file that led to no install asks for other dependencies than the runs have. */
  needsUnmadeInstall?(path: string, patch: Patch): Promise<boolean>;
  /** A warning, where tests may load an installed copy of the changed source. */
  warnOfCopies?(
    changed: readonly string[],
    calls: readonly Call[],
    installed: readonly Dependency[],
  ): string | undefined;
}

export interface ManifestInstall {
  /** What a manifest asks for, by the name of each package. */
  requirementsIn(manifest: string): Map<string, Requirement>;
  /** The folder whose install serves a manifest's folder. */
  projectOf(folder: string, files: ListedFiles, installed: readonly Dependency[]): Promise<string>;
  /** Whether the user's install is as a manifest asks, where that can be told. With no requirement it asks for no such package. */
  isMet(name: string, requirement: Requirement | undefined, place: InstallPlace): Promise<boolean | undefined>;
  /** What installs the requirements that are not met. */
  managerFor(unmet: readonly Requirement[], place: InstallPlace, files: TreeFiles): Promise<PackageManager>;
}

export interface Requirement {
  text: string;
  /** The tests may do without it. */
  isOptional?: boolean;
}

export interface InstallPlace {
  /** The folders of the manifest and of its project, from the root. */
  folder: string;
  project: string;
  /** The user's folders in that project. */
  installed: readonly Dependency[];
}

export interface PackageManager {
  /** The names of the files that it installs from. The first that a project has wins. */
  lockfiles: readonly string[];
  /** Further names, which count only where the patch changes the file. */
  extraLockfiles?: RegExp;
  /** The shell line. `folder` is the installed one and `lockfile` a name, both from the project. */
  install(folder: string, lockfile: string): string;
  /** Overrules the ecosystem's `amendsInstall`. */
  amendsInstall?: boolean;
  /** The paths, in an installed folder, that each install writes. */
  installRecords(source: string): string[];
  /** Whether the project's install is the one that a lockfile describes, where those records tell. */
  matches?(lockText: string | undefined, project: string, exactly: boolean): boolean | undefined;
  /** `matches` is exact enough to question an install even when every lockfile agrees, as after a `git pull`. */
  hasExactRecords?: boolean;
}

/** Gives an installed file's text as the reality at a path needs it. */
export type Relocator = (text: string, moves: Moves, reality: string) => string;

export interface Patch {
  changed: readonly string[];
  before: TreeFiles;
  after: TreeFiles;
}
