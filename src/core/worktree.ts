/** One of a repository's checkouts. They all share one store. */
export interface Worktree {
  id: string;
  /** The repository has no other. */
  isOnly: boolean;
}
