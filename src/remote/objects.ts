import { DojoError } from "../core/errors.ts";
import type { ObjectStore } from "../git/object-store.ts";
import { type GitOptions, git, gitBytes } from "../git/run.ts";
import { LARGEST_PACK_BYTES, MOST_OBJECTS_ASKED, malformed } from "./queue/wire.ts";

const USUAL_PACK_BYTES = 32 * 2 ** 20;
/** Fewer are stored loose, as `git fetch` does, so that small trials do not pile up packs. */
const FEWEST_KEPT_PACKED = 100;

const lines = (ids: readonly string[]): string => ids.map((id) => `${id}\n`).join("");

/** The client's side. It gives out what these trees hold and nothing else, so no history can be asked for. */
export function packerOf(
  objectStore: ObjectStore,
  trees: readonly string[],
): (objects: readonly string[]) => Promise<Buffer> {
  let listing: Promise<Set<string>> | undefined;
  return async (objects) => {
    listing ??= walk(trees, objectStore.options()).then((ids) => new Set(ids.map((id) => id.replace("?", ""))));
    const offered = await listing;
    if (!objects.every((id) => offered.has(id))) throw malformed("it asks for an object outside the trial's trees");
    const options = objectStore.options({ input: lines(objects) });
    const sizes = (await git(["cat-file", "--batch-check=%(objectsize)"], options)).split("\n").map(Number);
    let total = 0;
    const fitting = objects.filter((_, at) => {
      total += sizes[at] || 0;
      return at === 0 || total <= USUAL_PACK_BYTES;
    });
    const pack = await gitBytes(["pack-objects", "-q", "--stdout", "--window=0"], {
      ...options,
      input: lines(fitting),
    });
    if (pack.length <= LARGEST_PACK_BYTES) return pack;
    throw new DojoError(
      "remote",
      `The file with the id ${objects[0]} is larger than the ${LARGEST_PACK_BYTES / 2 ** 20} MB that can travel.`,
      "Have Git ignore it, or run the trial without --remote.",
    );
  };
}

/**
 * The worker's side. Each round asks for what the folders received so far name and the repository lacks, so nothing
 * is sent twice, and a transfer that was cut short goes on where it stopped. Returns the bytes received.
 */
export async function fetchTrees(
  cwd: string,
  trees: readonly string[],
  fetch: (objects: readonly string[]) => Promise<Buffer>,
): Promise<number> {
  let bytes = 0;
  let asked: string[] = [];
  for (;;) {
    const lacking = await lackingIn(cwd, trees);
    if (lacking.length === 0) return bytes;
    if (lacking.includes(asked[0] ?? "")) throw malformed("a pack lacks the object that was asked for");
    asked = lacking.slice(0, MOST_OBJECTS_ASKED);
    const pack = await fetch(asked);
    bytes += pack.length;
    await git(asked.length < FEWEST_KEPT_PACKED ? ["unpack-objects", "-q"] : ["index-pack", "--stdin"], {
      cwd,
      input: pack,
    });
  }
}

async function lackingIn(cwd: string, trees: readonly string[]): Promise<string[]> {
  // Git cannot start a walk from a tree that is itself absent.
  const listing = await git(["cat-file", "--batch-check"], { cwd, input: lines(trees) });
  const roots = trees.filter((id) => listing.includes(`${id} missing`));
  if (roots.length > 0) return roots;
  return (await walk(trees, { cwd })).filter((id) => id.startsWith("?")).map((id) => id.slice(1));
}

/** Every object in some trees, with "?" before one that is absent. */
async function walk(trees: readonly string[], options: GitOptions): Promise<string[]> {
  const args = ["rev-list", "--objects", "--no-object-names", "--missing=print", "--stdin"];
  return (await git(args, { ...options, input: lines(trees) })).split("\n");
}
