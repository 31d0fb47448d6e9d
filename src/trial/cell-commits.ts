import { commitTree } from "../git/trees.ts";
import type { Checkout } from "../workspace/checkout.ts";

/** A reality's HEAD holds exactly its files, so `git diff --exit-code` in a test means the same in every cell. */
export class CellCommits {
  readonly #known = new Map<string, string>();

  constructor(private readonly checkout: Checkout) {}

  /** An arm's own commit if it holds the tree, and otherwise a new commit on top of it. */
  async of(tree: string, armCommit: string): Promise<string> {
    const known = this.#known.get(tree);
    if (known !== undefined) return known;
    const { reader, objectStore } = this.checkout;
    const isCommitted = (await reader.object(`${armCommit}^{tree}`))?.id === tree;
    const commit = isCommitted ? armCommit : await commitTree(objectStore, tree, armCommit);
    this.#known.set(tree, commit);
    return commit;
  }
}
