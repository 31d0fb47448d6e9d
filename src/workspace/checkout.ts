import { settleAll } from "../core/settle-all.ts";
import { ObjectReader } from "../git/reader.ts";
import { requireHead } from "../git/refs.ts";
import { type Snapshot, takeSnapshot } from "../git/snapshot.ts";
import { type GitState, readGitState } from "../reality/git-state.ts";
import { localPaths } from "../reality/local-paths.ts";
import { startWatch } from "../reality/watch.ts";
import { type Workspace, withWorkspace } from "./workspace.ts";

/** The user's checkout, as it stood when the trial began. */
export interface Checkout extends Workspace {
  snapshot: Snapshot;
  reader: ObjectReader;
  gitState: GitState;
  /** A file made at that moment. */
  stamp: string;
  startedAt: Date;
}

export function withCheckout<T>(cwd: string, use: (checkout: Checkout) => Promise<T>): Promise<T> {
  const startedAt = new Date();
  return withWorkspace(cwd, (workspace) =>
    workspace.objectStore.withScratch(async (stamp) => {
      const { repository, objectStore } = workspace;
      requireHead(repository);
      startWatch(stamp);
      const [snapshot, gitState] = await settleAll([takeSnapshot(objectStore, localPaths), readGitState(repository)]);
      const reader = new ObjectReader(objectStore);
      try {
        return await use({ ...workspace, snapshot, reader, gitState, stamp, startedAt });
      } finally {
        reader.close();
      }
    }),
  );
}
