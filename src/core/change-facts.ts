/** What the changed files show before any run, beyond which of them are tests. */
export interface ChangeFacts {
  /** Another test file may import a changed one. */
  changesHelper?: boolean;
  /** On new/old, tests outside the changed files may differ from new/new, as where all files share a process. */
  needsAllOldTests?: boolean;
  /** Source files whose tests may have changed, and could not be separated from the source. */
  unsplitFiles?: ReadonlySet<string>;
  /** Changed files that were taken for source through and through. */
  plainSource?: readonly string[];
  removedSource?: readonly string[];
}
