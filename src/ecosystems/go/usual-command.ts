import { join, posix } from "node:path";
import { readText } from "../../core/files.ts";
import { quote } from "../../shell/quote.ts";
import type { Project } from "../ecosystem.ts";

const USE = /^\s*use\s*(?:\(([^)]*)\)|(.+))/gm;

/** A pattern stays within one module, so each module of a workspace needs its own. */
export async function usualCommand({ read, path }: Project): Promise<string | undefined> {
  // Projects often ignore the file.
  const workspace = process.env.GOWORK === "off" ? "" : ((await read("go.work")) ?? readText(join(path, "go.work")));
  const patterns: string[] = [];
  for (const folder of modulesIn(workspace ?? "")) {
    const prefix = folder === "." ? "" : `${folder}/`;
    if ((await read(`${prefix}go.mod`)) !== undefined) patterns.push(quote(`./${prefix}...`));
  }
  if (patterns.length > 0) return `go test ${patterns.join(" ")}`;
  return (await read("go.mod")) === undefined ? undefined : "go test ./...";
}

/** Those at or below the workspace's own folder. */
function modulesIn(workspace: string): string[] {
  return [...workspace.replace(/\/\/.*/g, "").matchAll(USE)]
    .flatMap(([, block, single]) => (block ?? single ?? "").split("\n"))
    .map((line) => line.trim().replace(/^["`]|["`]$/g, ""))
    .filter(Boolean)
    .map((folder) => posix.normalize(folder).replace(/(?<=.)\/$/, ""))
    .filter((folder) => !/^(?:\/|\.\.(?:\/|$))/.test(folder));
}
