/**
 * The names of an ecosystem's tools and folders. The hook needs them on every call, so they stand apart from the rest
 * of an `Ecosystem`, in files that import nothing heavy.
 */
export interface EcosystemNames {
  /** Only these are asked their version. Any other program might do real work when given that flag. */
  tools: RegExp;
  /** What asks them, unless it is `--version`. */
  versionArgument?: string;
  /** Variables that keep them from downloading anything when asked. */
  offline?: Readonly<Record<string, string>>;
  /** Files by which a tree chooses its own version of a tool. */
  pins: readonly string[];
  /** What tools write for their own use, and no one misses. */
  caches?: readonly string[];
  /** The same for single files, such as "*.pyc". */
  cacheFiles?: readonly string[];
  /** Other folders that hold nothing but what a tool makes again. */
  rebuilt?: readonly string[];
  /** Folders that builds commonly write to. */
  buildFolders?: readonly string[];
  /** Folders whose untracked content is no part of a patch, even where nothing ignores it. */
  localFolders?: readonly string[];
  /** The same for an entry that Git lists by this name alone, such as a link. */
  localEntries?: readonly string[];
  /** The installed folders that Git has listed file by file among some untracked paths. */
  installsAmong?(untracked: readonly string[]): string[];
}
