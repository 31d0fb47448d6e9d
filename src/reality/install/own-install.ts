import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { shortDigest } from "../../core/digest.ts";
import { DojoError } from "../../core/errors.ts";
import { move, readText, remove } from "../../core/files.ts";
import { folderOf, isWithin, nameOf } from "../../core/paths.ts";
import { lastLines } from "../../core/words.ts";
import type { Dependency } from "../../ecosystems/packages.ts";
import { git, splitNul } from "../../git/run.ts";
import type { Redact } from "../../process/redact.ts";
import type { RealityOptions } from "../options.ts";
import { INSTALLS } from "../pool.ts";
import type { Contents, Reality } from "../reality.ts";
import { slotOptions } from "../slot-tree.ts";
import { dependencyPaths } from "../untracked-files.ts";
import { describeInstalled } from "./installed.ts";
import type { InstallNeed } from "./needs.ts";

interface CachedInstall {
  origin: string;
  paths: string[];
}

export interface Installer {
  options: RealityOptions;
  reality: Reality;
  redact: Redact;
  /** Whose install this is, for messages. */
  arm: "baseline" | "candidate";
  onInstall(): void;
}

/** The arm's dependencies, with its own install in place of the user's. Installs are cached by what decides them. */
export async function withOwnInstall(
  installer: Installer,
  contents: Contents,
  need: InstallNeed,
): Promise<Dependency[]> {
  const { path: lockfile, packages, manager } = need.lockfile;
  const project = folderOf(lockfile);
  const isReplaced = (each: Dependency): boolean => need.replaces.some(({ path }) => path === each.path);
  const others = contents.dependencies.filter((each) => !isReplaced(each));
  const amended = (manager.amendsInstall ?? packages.amendsInstall) ? contents.dependencies.filter(isReplaced) : [];
  const line = manager.install(relative(project, amended[0]?.path ?? project), nameOf(lockfile));

  const key = [line, lockfile, need.inputs, process.versions.modules, ...amended.map(describeInstalled)].join("\0");
  const cached = join(dirname(installer.reality.slot.dir), INSTALLS, shortDigest(key));
  if (recordIn(cached) === undefined) {
    installer.onInstall();
    await install(installer, { ...contents, dependencies: [...others, ...amended] }, project, line);
    await store(installer, cached, (dependency) => isWithin(dependency.path, project) && packages.owns(dependency));
  }
  utimesSync(cached, new Date(), new Date());
  const { origin, paths } = recordIn(cached) ?? { origin: "", paths: [] };
  const own = paths.map((path) => ({ path, source: join(cached, "files", path), origin }));
  return [...others.filter(({ path }) => !paths.includes(path)), ...own];
}

async function install(
  { options, reality, redact, arm }: Installer,
  contents: Contents,
  project: string,
  line: string,
): Promise<void> {
  await reality.fill(contents, "portable");
  // An install needs the network, which only the baseline, being the user's own commit, can be given.
  const extraPaths = arm === "baseline" ? "none" : {};
  const run = await reality.launchWithServices({
    command: line,
    folder: project,
    timeoutMs: options.timeoutMs,
    extraPaths,
    prepare: () => ({ CI: "true" }),
  });
  if (run.exitCode === 0) return;
  throw new DojoError(
    "install_failed",
    `The ${arm} needs its own dependencies, and \`${line}\` ${run.timedOut ? "timed out" : "failed"} there:\n${lastLines(await redact(run.output), 8)}`,
    options.sandbox && extraPaths !== "none"
      ? "The sandbox has no network. Install that change's dependencies in your checkout, or add --no-sandbox."
      : "Mend the lockfile, or put an install command that works in the `setup` setting.",
  );
}

async function store(
  { options, reality }: Installer,
  cached: string,
  wanted: (dependency: Dependency) => boolean,
): Promise<void> {
  const origin = reality.slot.root;
  const untracked = splitNul(
    await git(["ls-files", "-z", "--others", "--directory"], slotOptions(options.objectStore, reality.slot)),
  );
  const found = dependencyPaths(
    origin,
    untracked.map((path) => path.replace(/\/$/, "")),
  );
  const paths = found.filter((path) => wanted({ path, source: join(origin, path), origin }));
  const draft = `${cached}.${randomUUID()}`;
  mkdirSync(draft, { recursive: true });
  for (const path of paths) {
    mkdirSync(dirname(join(draft, "files", path)), { recursive: true });
    move(join(origin, path), join(draft, "files", path));
  }
  writeFileSync(join(draft, "install.json"), JSON.stringify({ origin, paths } satisfies CachedInstall));
  try {
    renameSync(draft, cached);
  } catch {
    // Either another trial finished the same install first, or a sweep was killed half-way through removing it.
    const finished = recordIn(cached) !== undefined;
    remove(finished ? draft : cached);
    if (!finished) renameSync(draft, cached);
  }
}

function recordIn(cached: string): CachedInstall | undefined {
  const text = readText(join(cached, "install.json"));
  return text === undefined ? undefined : (JSON.parse(text) as CachedInstall);
}
