/** What the changed files show before any run, beyond which of them are tests. */
export interface ChangeFacts {
  /** A changed test file may reach the tests of another file, which imports it or shares its process. */
  changesHelper?: boolean;
  /** Files whose documentation tests were edited, and could not be crossed. */
  unsplitFiles?: ReadonlySet<string>;
  /** The command is known to run them, even if it reports none. */
  runsDocTests?: boolean;
  /** Changed files that were taken for source through and through. */
  plainSource?: readonly string[];
  removedSource?: readonly string[];
}
