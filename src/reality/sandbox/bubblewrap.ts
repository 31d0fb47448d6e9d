import { statSync } from "node:fs";
import { homedir } from "node:os";
import { isWithin } from "../../core/paths.ts";
import type { Mechanism, Walls } from "./walls.ts";

const NAMESPACES = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent"];

interface Mount {
  path: string;
  words: string[];
  shows: boolean;
}

/** The root starts empty. Merely read-only, the user's files could be read, and their daemons' sockets reached. */
export const bubblewrap: Mechanism = {
  program: "bwrap",
  remedy: "Install the bubblewrap package, and check that this system allows user namespaces",
  options: (walls, cwd) => [
    ...NAMESPACES,
    ...["--proc", "/proc", "--dev", "/dev"],
    ...mountsOf(walls).flatMap(({ words }) => words),
    ...["--remount-ro", "/", "--chdir", cwd, "--"],
  ],
};

function mountsOf({ readable, writable, hidden, moved, root, aliases }: Walls): Mount[] {
  const bind = (kind: string, from: string, path: string): Mount => ({ path, words: [kind, from, path], shows: true });
  const blank = (path: string): Mount => ({
    path,
    words: statSync(path, { throwIfNoEntry: false })?.isFile() ? ["--ro-bind", "/dev/null", path] : ["--tmpfs", path],
    shows: false,
  });
  const reads = readable.map((path) => bind("--ro-bind", path, path));
  const masks = hidden.map(blank);
  const always = [
    ...["/tmp", "/var/tmp", homedir()].filter((path) => path !== "/").map(blank),
    ...moved.map(({ from, to }) => bind("--ro-bind", from, to)),
    ...writable.map((path) => bind("--bind", path, path)),
    ...aliases.map((path) => bind("--bind", root, path)),
  ];
  const made: Mount[] = [];
  for (const mount of [...reads, ...masks, ...always].sort((a, b) => a.path.length - b.path.length)) {
    const shown = made.findLast(({ path }) => isWithin(mount.path, path))?.shows ?? false;
    const isCovered = aliases.some((alias) => isWithin(mount.path, alias));
    if (always.includes(mount) || (!isCovered && mount.shows !== shown)) made.push(mount);
  }
  return made;
}
