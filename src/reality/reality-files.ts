import { lstatSync } from "node:fs";
import { join } from "node:path";
import { listFolder, remove } from "../core/files.ts";
import { folderOf } from "../core/paths.ts";
import type { Moves } from "../core/relocate.ts";
import type { Dependency } from "../ecosystems/packages.ts";
import type { Change } from "../git/trees.ts";
import { hasBuildCache, lastBuiltAt, trimBuildFolder } from "./build-caches.ts";
import { recentSince, type SlotContents } from "./clean-untracked.ts";
import { dropStateWithoutOutput } from "./ignored/compiler-state.ts";
import { chooseIgnored, type Given, provideIgnored } from "./ignored/provide.ts";
import { matchCheckout, sumCheckoutTimes } from "./match-checkout.ts";
import { buildLayersOf, type IgnoredMounts, layersOf } from "./mounts.ts";
import type { RealityOptions } from "./options.ts";
import { provideCarried } from "./provide-files.ts";
import type { Slot } from "./slot.ts";
import { checkOut, diskClockMs } from "./slot-tree.ts";

export interface Wanted {
  tree: string;
  /** The paths of the dependencies. */
  installed: readonly string[];
  /** Ignored paths that this fill does not give. */
  withheld: readonly string[];
  mounted: boolean;
}

/** Gives one reality its tracked and ignored files, and remembers what need not be done again in this trial. */
export class RealityFiles {
  /** What the last fill gave. */
  given: Given = { copied: [], overlaid: [], buildCaches: [], tooLarge: [] };
  /** The checkout's times, as they were at the first fill that needed them. */
  #timeSums: Record<string, number> | undefined;

  constructor(
    private readonly options: RealityOptions,
    private readonly slot: Slot,
  ) {}

  /** Resets the slot to the tree, with the line ends and times of the checkout's files. */
  async checkOut({ tree, installed, withheld, mounted }: Wanted): Promise<void> {
    const { options, slot } = this;
    const { ignored, objectStore, convertsLineEnds } = options;
    const checkout = objectStore.repository.root;
    const hasIgnored = ignored.paths.length + ignored.buildCaches.length > 0;
    const changes =
      hasIgnored || convertsLineEnds || options.path.outsideBuilds.length > 0 ? await options.changesTo(tree) : [];
    const onlyInTree = changes.filter((change) => !change.old).map(({ path }) => path);
    const given = chooseIgnored(options, slot, mounted, [...onlyInTree, ...withheld]);
    this.given = given;

    // What earlier runs built is good only at the same path, and on top of the same build of the user's.
    const builtAt = given.buildCaches.flatMap((path) => lastBuiltAt(checkout, path));
    const buildsKey = JSON.stringify([slot.seenRoot, given.buildCaches, builtAt]);
    const before = slot.state.contents;
    const keepsBuilds = before?.buildsKey === buildsKey;
    const keep = [...installed, ...given.copied.map(({ path }) => path)];
    const contents = await checkOut(options, slot, tree, keep, keepsBuilds);
    for (const name of listFolder(layersOf(slot))) {
      const layer = join(layersOf(slot), name);
      if (!keepsBuilds || layer !== buildLayersOf(slot)) remove(layer);
    }
    const holdsLayers = given.buildCaches.filter((path) => trimBuildFolder(buildLayersOf(slot), path)).length > 0;
    contents.holdsBuilds ||= holdsLayers;
    contents.buildsKey = buildsKey;

    const outsideAt = mounted && options.path.outsideBuilds.length > 0 ? [ignored.startedAtMs] : [];
    const times = [ignored.builtUntilMs([...given.copied, ...given.overlaid]) ?? [], builtAt, outsideAt].flat();
    const builtUntilMs = times.length > 0 ? Math.max(...times) : undefined;
    if (builtUntilMs !== undefined || convertsLineEnds) await this.#match(contents, before, changes, builtUntilMs);
    // Until here the slot counts as holding nothing, so that a fill that fails leaves it to start afresh.
    slot.state.contents = contents;
  }

  /** Adds the ignored files. It comes once the dependencies are there, of which `overlays` are those to be mounted. */
  async provide(moves: Moves, overlays: readonly Dependency[], withheld: readonly string[]): Promise<IgnoredMounts> {
    const { options, slot } = this;
    const checkout = options.objectStore.repository.root;
    const mounts = await provideIgnored(checkout, slot, this.given, moves);
    provideCarried(options, slot, moves, [...mounts.folders, ...mounts.buildCaches, ...withheld]);
    dropStateWithoutOutput(checkout, slot, options.compilerState, [
      ...overlays.map(({ path }) => path),
      ...mounts.folders,
    ]);
    return { ...mounts, outside: options.path.outsideBuilds };
  }

  /** Whether the reality has compiled files that it would have to make anew at another path. */
  holdsBuildCache(): boolean {
    const { root, state } = this.slot;
    return (
      this.given.buildCaches.length > 0 || (state.contents?.folders ?? []).some((folder) => hasBuildCache(root, folder))
    );
  }

  async #match(
    contents: SlotContents,
    before: SlotContents | undefined,
    changes: readonly Change[],
    builtUntilMs: number | undefined,
  ): Promise<void> {
    const { options, slot } = this;
    const { snapshot, convertsLineEnds } = options;
    if (builtUntilMs !== undefined) this.#timeSums ??= await sumCheckoutTimes(options, contents.folders);
    const sums = builtUntilMs === undefined ? undefined : this.#timeSums;
    // Times that were kept from going back may do so once the reality's own builds are gone.
    const earlierSums = before?.holdsBuilds && !contents.holdsBuilds ? undefined : before?.timeSums;
    const isRetimed = (folder: string): boolean =>
      sums !== undefined && sums[`/${folder}`] !== earlierSums?.[`/${folder}`];
    // A file whose line ends the user has changed shows in `git status`, until it is in the index.
    const lineEnds = convertsLineEnds ? { indexStamp: snapshot.indexStamp, modified: snapshot.modified } : undefined;
    const needsAll = lineEnds?.indexStamp !== before?.lineEnds?.indexStamp;
    const named = new Set(
      [...snapshot.modified, ...(before?.lineEnds?.modified ?? []), ...changes.map(({ path }) => path)].map(folderOf),
    );
    const isRewritten = (folder: string): boolean =>
      (lstatSync(join(slot.root, folder), { throwIfNoEntry: false })?.ctimeMs ?? 0) >= (before?.cleanAtMs ?? 0);
    const folders = contents.folders.filter(
      (folder) => needsAll || named.has(folder) || isRetimed(folder) || isRewritten(folder),
    );
    const holdsOwnBuilds = contents.holdsBuilds ?? false;
    const changed = await matchCheckout(options, slot, {
      tree: contents.tree,
      folders,
      changes,
      builtUntilMs,
      holdsOwnBuilds,
    });
    contents.timeSums = sums;
    contents.lineEnds = lineEnds;
    contents.cleanAtMs = diskClockMs(slot);
    const earlier = before?.adjusted && before.adjusted.atMs >= recentSince(contents) ? before.adjusted : undefined;
    contents.adjusted =
      changed.length === 0
        ? earlier
        : { folders: [...new Set([...(earlier?.folders ?? []), ...changed.map(folderOf)])], atMs: contents.cleanAtMs };
  }
}
