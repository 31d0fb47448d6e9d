import { realpathSync, type Stats } from "node:fs";
import { ifPresent } from "../core/files.ts";
import type { Command, Isolation } from "../core/result.ts";
import type { ObjectStore } from "../git/object-store.ts";
import type { ObjectReader } from "../git/reader.ts";
import type { Repository } from "../git/repository.ts";
import type { Snapshot } from "../git/snapshot.ts";
import type { Change } from "../git/trees.ts";
import type { TrialServices } from "../services/trial-services.ts";
import type { GitState } from "./git-state.ts";
import type { CompilerState } from "./ignored/compiler-state.ts";
import type { IgnoredFiles } from "./ignored/ignored-files.ts";
import type { OutsideEnvironment } from "./outside/environments.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import type { Scan } from "./scan.ts";

/** Decides the path at which runs see a reality. */
export interface PathPlan {
  /** Mounted runs cannot have the checkout's path. It is set when a run tries to reach a daemon. */
  needsOwnPath: boolean;
  /** The build folders outside the checkout that the command names. Mounts overlay them where they stand. */
  outsideBuilds: readonly string[];
  /** Absolute. They are looked for only once they are needed. */
  siblings(): Promise<string[]>;
}

/** Decides which of the checkout's files a reality gets, and in what state. */
export interface FilePlan {
  snapshot: Snapshot;
  ignored: IgnoredFiles;
  compilerState: readonly CompilerState[];
  overlaysBuildCaches: boolean;
  /** Git may write a file with other line ends than the checkout's has. */
  convertsLineEnds: boolean;
  /** Each of the checkout's files is looked at no more than once a trial. */
  checkoutStats: Map<string, Stats | undefined>;
  /** Every tracked file is to look newer than the checkout's build output. */
  rebuildsAll: boolean;
  /** The paths in which the arms differ. */
  patched: ReadonlySet<string>;
  /** From the snapshot. */
  changesTo(tree: string): Promise<Change[]>;
}

/** What the realities of one trial share. */
export interface RealityOptions extends FilePlan {
  objectStore: ObjectStore;
  reader: ObjectReader;
  gitState: GitState;
  /** The tier in force. An install, or one run, may use the other. */
  isolation: Isolation;
  path: PathPlan;
  /** Every run gets these, beside the user's own. */
  variables: NodeJS.ProcessEnv;
  sandbox: Sandbox | undefined;
  /** By their source. It grows when a run tries to change one that was not known. */
  environments: Map<string, OutsideEnvironment>;
  carried: readonly string[];
  setup: Command | undefined;
  services?: TrialServices;
  /** The longest that `setup` or an install may take. */
  timeoutMs: number;
  signal: AbortSignal | undefined;
  /** Each dependency is scanned once a trial, by its source. */
  scans: Map<string, Scan>;
}

/** The checkout's real path, and the one by which the user's shell reached it if that goes through a link. */
export function namesOfCheckout({ root, folder }: Repository): string[] {
  const typed = process.env.PWD ?? "";
  const alias = folder === "" ? typed : typed.slice(0, -folder.length - 1);
  return alias.startsWith("/") && alias !== root && ifPresent(() => realpathSync(alias)) === root
    ? [root, alias]
    : [root];
}
