import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { BuiltInName } from "../../config/services.ts";
import { DojoError } from "../../core/errors.ts";
import { listFolder } from "../../core/files.ts";
import { lastLines } from "../../core/words.ts";
import { runTool } from "../../process/tool.ts";
import { which } from "../../process/which.ts";
import { mariadb, mysql } from "./mysql.ts";
import { postgres } from "./postgres.ts";
import { redis, valkey } from "./redis.ts";
import type { Server, ServerType } from "./server.ts";

const TYPES: Record<BuiltInName, ServerType> = { postgres, mysql, mariadb, redis, valkey };
const VERSION_TIMEOUT_MS = 30_000;
const VERSIONED = /^(?:\d|pgsql|postgresql|mysql|mariadb|redis|valkey)/;

/** Finds a built-in service's program on PATH, or else where packages put it. */
export async function findServer(name: BuiltInName, folders = usualFolders()): Promise<Server> {
  const { programs, packages, describe } = TYPES[name];
  const found = programs
    .flatMap((program) => [program, ...folders.map((folder) => join(folder, program))])
    .map((path) => which(path, "/"))
    .find((path) => path !== undefined);
  if (found === undefined) {
    const [debian, homebrew, conda] = packages;
    throw new DojoError(
      "service_failed",
      `The service ${name} needs the program ${programs.join(" or ")}, which is not installed.`,
      `Install it with \`apt install ${debian}\`, \`brew install ${homebrew}\` or \`conda install -c conda-forge ${conda}\`.`,
    );
  }
  // Its helpers lie beside the real file. Redis, though, chooses what to do by the name that it is called by.
  const program = /^(?:redis|valkey)$/.test(name) ? found : realpathSync(found);
  const { exitCode, stdout, stderr } = await runTool(program, ["--version"], { timeoutMs: VERSION_TIMEOUT_MS });
  if (exitCode !== 0)
    throw new DojoError("service_failed", `${program} does not run:\n${lastLines(stderr, 4)}`, "Install it again.");
  const banner = stdout.toString().replace(program, "");
  return { ...describe(program, banner), program, version: /\d+\.\d+[\w.-]*/.exec(banner)?.[0] ?? "unknown" };
}

/** The folders that a sandbox must show for a server to run. */
export function foldersOf({ program }: Server): string[] {
  const bin = dirname(realpathSync(program));
  const beside = ["lib", "lib64", "share"].map((name) => join(bin, "..", name));
  return [program, bin, ...beside].filter(existsSync);
}

/** Debian's, Fedora's, Homebrew's, Postgres.app's and conda's. Of several versions, the newest comes first. */
function usualFolders(): string[] {
  const { CONDA_PREFIX, MAMBA_ROOT_PREFIX, HOMEBREW_PREFIX } = process.env;
  const brews = [HOMEBREW_PREFIX ?? [], "/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"].flat();
  const parents = [
    ...["/usr/lib/postgresql", "/usr", "/usr/local", "/Applications/Postgres.app/Contents/Versions"],
    ...brews.map((prefix) => join(prefix, "opt")),
  ];
  const versions = parents.flatMap((parent) =>
    listFolder(parent)
      .filter((name) => VERSIONED.test(name))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((name) => join(parent, name)),
  );
  const condas = ["miniforge3", "miniconda3", "anaconda3", "micromamba"].map((name) => join(homedir(), name));
  const prefixes = [CONDA_PREFIX ?? [], versions, brews, MAMBA_ROOT_PREFIX ?? [], condas, "/opt/conda"].flat();
  return [...prefixes.map((prefix) => join(prefix, "bin")), "/usr/sbin", "/usr/libexec"];
}
