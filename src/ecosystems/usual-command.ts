import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../core/files.ts";
import { objectAt, parseObject } from "../core/json.ts";
import { inFolder, upwardFrom } from "../core/paths.ts";
import type { TreeFiles } from "../git/reader.ts";
import { which } from "../process/which.ts";

export interface UsualCommand {
  command: string;
  folder: string;
}

interface Project {
  read(name: string): Promise<string | undefined>;
  /** The project's folder in the checkout, where its installed programs are. */
  path: string;
}

type Detector = (project: Project) => Promise<string | undefined>;

const PYTHON_MARKERS = ["pytest.ini", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "conftest.py"];

const DETECTORS: Detector[] = [
  async ({ read }) => {
    const manifest = parseObject(await read("package.json"));
    const script = objectAt(manifest, "scripts").test;
    if (typeof script !== "string" || script.includes("no test specified")) return undefined;
    const named = /^(pnpm|yarn)@/.exec(String(manifest?.packageManager))?.[1];
    const manager = named ?? ((await read("pnpm-lock.yaml")) ? "pnpm" : (await read("yarn.lock")) ? "yarn" : "npm");
    return `${which(manager, "/") ? manager : "npm"} test`;
  },
  async ({ read }) => ((await read("Cargo.toml")) === undefined ? undefined : "cargo test"),
  async ({ read }) => ((await read("go.mod")) === undefined ? undefined : "go test ./..."),
  async ({ read, path }) => {
    const markers = await Promise.all(PYTHON_MARKERS.map(read));
    return markers.some((text) => text !== undefined) ? pytestIn(path) : undefined;
  },
  async ({ read }) => (/^test\s*:/m.test((await read("Makefile")) ?? "") ? "make test" : undefined),
];

/**
 * The test command of the nearest project at or above `start`. The trees are asked in order, so with the baseline
 * first a patch cannot swap the command by adding another project's marker.
 */
export async function usualCommand(
  root: string,
  start: string,
  trees: readonly Pick<TreeFiles, "text">[],
): Promise<UsualCommand | undefined> {
  for (const files of trees) {
    for (const folder of upwardFrom(start)) {
      // A conftest.py among the tests does not make their folder a project.
      if (/(?:^|\/)tests?(?:\/|$)/.test(folder)) continue;
      const project = { read: (name: string) => files.text(inFolder(folder, name)), path: join(root, folder) };
      for (const detect of DETECTORS) {
        const command = await detect(project);
        if (command !== undefined) return { command, folder };
      }
    }
  }
  const names = ["", "test", "tests"].flatMap((folder) => listFolder(join(root, folder)));
  return names.some((name) => /^test_.*\.py$|_test\.py$/.test(name))
    ? { command: pytestIn(root), folder: "" }
    : undefined;
}

function pytestIn(path: string): string {
  const installed = [".venv", "venv"].map((name) => `${name}/bin/pytest`).find((file) => existsSync(join(path, file)));
  if (installed !== undefined || process.env.VIRTUAL_ENV) return installed ?? "pytest";
  const manager = ["uv", "poetry"].find((name) => existsSync(join(path, `${name}.lock`)) && which(name, "/"));
  return manager === undefined ? "pytest" : `${manager} run pytest`;
}
