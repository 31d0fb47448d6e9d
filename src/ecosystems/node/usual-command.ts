import { objectAt, parseObject } from "../../core/json.ts";
import { inFolder, upwardFrom } from "../../core/paths.ts";
import type { Project } from "../ecosystem.ts";
import { managerFor } from "./managers.ts";
import { membersOf } from "./workspaces.ts";

export async function usualCommand(project: Project): Promise<string | undefined> {
  const { read, folder, files } = project;
  const manifest = parseObject(await read("package.json"));
  if (hasTests(objectAt(manifest, "scripts"))) return `${await managerFor(folder, files)} test`;
  if (await hasNxTarget(project)) return "npx nx test";
  if (manifest === undefined) return undefined;

  const nx = await read("nx.json");
  if (/"test"/.test(nx ?? "")) return "npx nx run-many -t test";
  if (!(await membersOf(folder, files)).some(({ scripts }) => hasTests(scripts))) return undefined;
  if (nx !== undefined) return "npx nx run-many -t test";
  const turbo = (await read("turbo.json")) ?? (await read("turbo.jsonc"));
  return /"test"\s*:/.test(turbo ?? "") ? "npx turbo run test" : inEachWorkspace(project);
}

function hasTests({ test }: Record<string, unknown>): boolean {
  return typeof test === "string" && !test.includes("no test specified");
}

async function hasNxTarget({ read, folder, files }: Project): Promise<boolean> {
  if (objectAt(parseObject(await read("project.json")), "targets").test === undefined) return false;
  return (await Promise.all(upwardFrom(folder).map((each) => files.id(inFolder(each, "nx.json"))))).some(Boolean);
}

async function inEachWorkspace({ read, folder, files }: Project): Promise<string> {
  const manager = await managerFor(folder, files);
  if (manager === "pnpm") return "pnpm -r --no-bail test";
  // Yarn 1 stops at a package that lacks the script, and npm can run the scripts of what it has installed.
  const isModernYarn = manager === "yarn" && (await read("yarn.lock"))?.includes("__metadata:");
  return isModernYarn ? "yarn workspaces foreach -A run test" : "npm test --workspaces --if-present";
}
