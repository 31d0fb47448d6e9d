import { existsSync } from "node:fs";
import { join } from "node:path";
import { folderOf, isWithin } from "../../core/paths.ts";
import { type Build, type BuildFacts, onBothSides } from "../builds.ts";

/** A test that is not Cargo's may start a program in the build folder. */
export async function findBuilds({ root, buildCaches, sources }: BuildFacts): Promise<Build[]> {
  return buildCaches.flatMap((path) => {
    const folder = folderOf(path);
    const changed = sources.filter((each) => isWithin(each, folder) && /\.rs$|Cargo\.(?:toml|lock)$/.test(each));
    const lines = Object.entries({ debug: "cargo build --workspace", release: "cargo build --workspace --release" })
      .filter(([profile]) => existsSync(join(root, path, profile)))
      .map(([, line]) => line);
    if (changed.length === 0 || lines.length === 0) return [];
    const command = onBothSides(lines.join(" && "));
    return [{ folder, command, outputs: [path], sources: changed, isIncremental: true, namesCheckout: true }];
  });
}
