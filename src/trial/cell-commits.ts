import { filesOf } from "../git/reader.ts";
import { type Change, commitTree, editTree } from "../git/trees.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { HeadPlan } from "./plan-head.ts";

/** Chooses the HEAD of each cell. The index always holds the cell's files, so `git diff --exit-code` passes in all. */
export class CellCommits {
  readonly #known = new Map<string, string>();

  constructor(
    private readonly checkout: Checkout,
    private readonly plan: HeadPlan,
  ) {}

  async of(tree: string, armCommit: string): Promise<string> {
    if (this.plan.kind === "own") return armCommit;
    const key = `${tree} ${armCommit}`;
    const commit = this.#known.get(key) ?? (await this.#make(tree, armCommit));
    this.#known.set(key, commit);
    return commit;
  }

  async #make(tree: string, armCommit: string): Promise<string> {
    const { reader, objectStore } = this.checkout;
    const { plan } = this;
    const parent = plan.kind === "changed" ? plan.base : armCommit;
    const isCommitted = (await reader.object(`${parent}^{tree}`))?.id === tree;
    const commit = isCommitted ? parent : await commitTree(objectStore, tree, parent);
    // The patch's files then differ between the index and HEAD, and also between HEAD and its parent.
    return plan.kind === "changed"
      ? commitTree(objectStore, await this.#withOthers(tree, plan.changes), commit)
      : commit;
  }

  /** A tree in which each changed file is the other side's. */
  async #withOthers(tree: string, changes: readonly Change[]): Promise<string> {
    const files = filesOf(this.checkout.reader, tree);
    const edits = changes.map(async (change) => {
      const id = await files.id(change.path);
      return { path: change.path, entry: [change.old, change.new].find((entry) => entry?.id !== id) };
    });
    return editTree(this.checkout.objectStore, tree, await Promise.all(edits));
  }
}
