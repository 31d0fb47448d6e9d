import { lstatSync } from "node:fs";
import { isWithin, nameOf } from "../../core/paths.ts";
import { isBuildCache, lastBuiltAt } from "../build-caches.ts";
import { isCache, isClutter, isCodeOrOutput, isNeverGiven, isOutputFolder } from "./rules.ts";
import { exceeds, type Omits, type Size, type Survey, survey } from "./survey.ts";

/** A larger path is overlaid where mounts allow. A copy can be renamed and removed, which an overlay cannot. */
const SMALL: Size = { entries: 2000, bytes: 32 * 2 ** 20 };
/** For all the copies in one reality. */
export const MOST_COPIED: Size = { entries: 50_000, bytes: 512 * 2 ** 20 };

/** How a reality gets the ignored paths in one tier. */
export interface Share {
  copied: Survey[];
  overlaid: Survey[];
  tooLarge: Survey[];
}

/** The checkout's ignored paths, less its dependencies. Each is looked at once a trial, and only up to a limit. */
export class IgnoredFiles {
  /** What realities get, from the root, unless it is too large. */
  readonly paths: string[];
  /** The folders that a build tool keeps up to date itself, such as Cargo's `target`. They are never copied. */
  readonly buildCaches: string[];
  /** What a confined reality does not get, since it may be secret. */
  readonly withheld: string[] = [];
  readonly #root: string;
  readonly #isConfined: boolean;
  readonly #surveys: Survey[] = [];
  readonly #shares = new Map<boolean, Share>();
  readonly startedAtMs = Date.now();

  /** A confined reality, which is a sandboxed one or an agent's, gets only code and build output. */
  constructor(root: string, ignored: readonly string[], isConfined: boolean) {
    this.#root = root;
    this.#isConfined = isConfined;
    const buildFolders = ignored.filter((path) => isBuildCache(root, path));
    // With no time of its last build, no file could be made to look newer.
    this.buildCaches = buildFolders.filter((path) => lastBuiltAt(root, path).length > 0);
    let entriesLeft = MOST_COPIED.entries;
    for (const path of ignored.filter((each) => !buildFolders.includes(each) && !isCache(each))) {
      const seen = survey(root, path, { ...SMALL, entries: Math.min(SMALL.entries, entriesLeft) }, this.omits);
      entriesLeft -= seen.entries;
      if (isConfined && this.#holdsNoCode(seen)) this.withheld.push(path);
      else if (seen.files.size > 0) {
        this.#surveys.push(seen);
        if (isConfined) this.withheld.push(...seen.omitted.filter((each) => !isCache(each)));
      }
    }
    this.paths = this.#surveys.map(({ path }) => path);
  }

  get folders(): string[] {
    return [...this.buildCaches, ...this.#surveys.filter(({ isFolder }) => isFolder).map(({ path }) => path)];
  }

  /** The folders that were not walked to their end. */
  get largeFolders(): string[] {
    return [...this.buildCaches, ...this.#surveys.filter(({ isComplete }) => !isComplete).map(({ path }) => path)];
  }

  /** The files written at or after a moment that are neither code, programs, logs nor a tool's own dot files. */
  dataWrittenSince(timeMs: number): string[] {
    const isData = (path: string): boolean => {
      const stats = lstatSync(`${this.#root}/${path}`, { throwIfNoEntry: false });
      return stats?.isFile() === true && (stats.mode & 0o100) === 0 && !isCodeOrOutput(path, stats);
    };
    const later = this.#surveys.filter(({ newestMs }) => newestMs >= timeMs).map(({ path }) => path);
    return later.filter((path) => !isClutter(path) && !nameOf(path).startsWith(".") && isData(path));
  }

  /** The files with a given kind of name, as far as they were seen. */
  filesNamed(pattern: RegExp): string[] {
    return this.#surveys.flatMap(({ files }) =>
      [...files].flatMap(([key, stamp]) => (stamp.startsWith("f") && pattern.test(nameOf(key)) ? key.slice(1) : [])),
    );
  }

  shareFor(mounted: boolean): Share {
    const share = this.#shares.get(mounted) ?? this.#divide(mounted);
    this.#shares.set(mounted, share);
    return share;
  }

  /** No build output among some paths is newer than this. Undefined where they hold none. */
  builtUntilMs(given: readonly Survey[]): number | undefined {
    return given
      .filter(({ path }) => !isClutter(path))
      .map(({ isComplete, newestMs }) => Math.max(newestMs, isComplete ? 0 : this.startedAtMs))
      .reduce<number | undefined>((newest = 0, each) => Math.max(newest, each), undefined);
  }

  /** What is left out of a path that realities get. */
  readonly omits: Omits = (path, stats) =>
    isNeverGiven(this.#root, path, stats) || (this.#isConfined && !isCodeOrOutput(path, stats));

  /** An overlay shows all of a folder, so a large one must be build output throughout. */
  #holdsNoCode({ path, files, omitted, isComplete }: Survey): boolean {
    if (!isComplete) return !isOutputFolder(path);
    return omitted.length > 0 && [...files.values()].every((stamp) => stamp.startsWith("d"));
  }

  /** The smallest are copied first, so that one large folder does not crowd out the rest. */
  #divide(mounted: boolean): Share {
    const share: Share = { copied: [], overlaid: [], tooLarge: [] };
    const left = { ...MOST_COPIED };
    const weightOf = ({ entries, bytes }: Size): number => entries / SMALL.entries + bytes / SMALL.bytes;
    for (const first of this.#surveys.toSorted((a, b) => weightOf(a) - weightOf(b))) {
      const seen = mounted || first.isComplete ? first : survey(this.#root, first.path, left, this.omits);
      const fits = seen.isComplete && !exceeds(seen, left);
      const mayOverlay = !(this.#isConfined && seen.isFolder && !isOutputFolder(seen.path));
      // A mount for each of many small files would cost more than it saves.
      if (mounted && mayOverlay && (exceeds(seen, SMALL) || (!fits && seen.isFolder))) share.overlaid.push(seen);
      else if (!fits) share.tooLarge.push(seen);
      else {
        share.copied.push(seen);
        left.entries -= seen.entries;
        left.bytes -= seen.bytes;
      }
    }
    return share;
  }
}

export function overlaps(path: string, others: readonly string[]): boolean {
  return others.some((other) => isWithin(path, other) || isWithin(other, path));
}
