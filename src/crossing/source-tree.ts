import type { SourceTree } from "../ecosystems/test-rules.ts";
import type { ObjectStore } from "../git/object-store.ts";
import { filesOf, type ObjectReader } from "../git/reader.ts";
import { splitNul, tryGit } from "../git/run.ts";

/** Many files may ask for the same search, so each is made once. */
export function sourceTree(objectStore: ObjectStore, reader: ObjectReader, tree: string): SourceTree {
  const searches = new Map<string, Promise<string[]>>();
  const grep = async (input: string, pathspec: string): Promise<string[]> => {
    const { stdout } = await tryGit(["grep", "-lzIF", "-f", "-", tree, "--", pathspec], objectStore.options({ input }));
    return splitNul(stdout.toString()).map((found) => found.slice(tree.length + 1));
  };
  return {
    ...filesOf(reader, tree),
    search(words, pathspec) {
      const key = [pathspec, ...words].join("\n");
      const found = searches.get(key) ?? grep(words.join("\n"), pathspec);
      searches.set(key, found);
      return found;
    },
  };
}
