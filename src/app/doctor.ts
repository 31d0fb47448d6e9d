import { existsSync } from "node:fs";
import { join } from "node:path";
import { checkoutSettings } from "../config/load.ts";
import { SETTINGS_PATH } from "../config/paths.ts";
import { userSettings } from "../config/user.ts";
import { digest } from "../core/digest.ts";
import { DojoError, messageOf } from "../core/errors.ts";
import type { Check } from "../core/result.ts";
import { count, listSome } from "../core/words.ts";
import { homeOf } from "../git/locate.ts";
import { requireHead } from "../git/refs.ts";
import { findRepository, OLDEST_GIT, type Repository } from "../git/repository.ts";
import { git } from "../git/run.ts";
import { which } from "../process/which.ts";
import { cacheFolder, usableCache } from "../reality/cache.ts";
import { whyNoSandbox, whyNotMounted } from "../reality/capabilities.ts";
import { callsIn } from "../shell/calls.ts";
import { commandLine } from "../shell/quote.ts";
import { IF_DAMAGED } from "../store/errors.ts";
import { openStore, type Store, storePath } from "../store/open.ts";
import { allRecords } from "../store/records.ts";
import { isSound } from "../store/soundness.ts";
import { redactorFor } from "../workspace/secrets.ts";
import { withExistingStore } from "../workspace/workspace.ts";
import { checkServices } from "./check-services.ts";
import { checkClient, connectedClients } from "./connect/health.ts";
import { usualCommandHere } from "./project.ts";

type Finding = Omit<Check, "name">;
const ok = (detail: string): Finding => ({ status: "ok", detail });
const warn = (detail: string): Finding => ({ status: "warning", detail });

/** Tries each thing that a trial depends on. */
export async function checkSetup(cwd: string): Promise<Check[]> {
  const checks: Check[] = [];
  const check = async (name: string, run: () => Finding | Promise<Finding>): Promise<void> => {
    try {
      checks.push({ name, ...(await run()) });
    } catch (error) {
      const detail = error instanceof DojoError ? `${error.message} ${error.hint}` : messageOf(error);
      checks.push({ name, status: "problem", detail });
    }
  };
  let repository: Repository | undefined;
  await check("node", checkNode);
  await check("git", () => checkGit(cwd));
  await check("repository", async () => {
    repository = await findRepository(cwd);
    requireHead(repository);
    return ok(repository.root);
  });
  const found = repository;
  if (found) {
    await check("settings", () => {
      checkoutSettings(found.root);
      return ok(existsSync(join(found.root, SETTINGS_PATH)) ? SETTINGS_PATH : "none, and none is needed");
    });
    if (checks.at(-1)?.status === "ok") await check("command", () => checkTestCommand(found));
    await check("store", () => withExistingStore(cwd, checkStore));
    if (checks.at(-1)?.status === "ok") await check("records", () => withExistingStore(cwd, checkRecords));
    for (const client of connectedClients(found))
      await check(client, () => withExistingStore(cwd, (store) => checkClient(client, found, store)));
  }
  const cache = usableCache(found ? [found.root] : [], found);
  const unusable = `${cacheFolder()} cannot hold realities, so every trial starts cold. Point XDG_CACHE_HOME at a writable folder with free space, outside the checkout.`;
  await check("cache", () => (cache === undefined ? warn(unusable) : ok(cache)));
  if (cache !== undefined) {
    await check("isolation", async () => {
      const obstacle = await whyNotMounted(cache);
      return ok(obstacle === undefined ? "mounted" : `portable; the faster mounted tier is not available: ${obstacle}`);
    });
    await check("sandbox", async () => {
      const obstacle = await whyNoSandbox(cache, userSettings().sandbox_read ?? []);
      return obstacle === undefined ? ok("works") : warn(`${obstacle.message} ${obstacle.hint}`);
    });
    if (found && checks.some(({ name, status }) => name === "settings" && status === "ok"))
      await check("services", () => checkServices(found, cache));
  }
  return checks;
}

function checkNode(): Finding {
  openStore(":memory:").close();
  return ok(process.versions.node);
}

async function checkGit(cwd: string): Promise<Finding> {
  const version = /\d+\.\d+\S*/.exec(await git(["version"], { cwd }))?.[0] ?? "";
  const recent = version.localeCompare(OLDEST_GIT, "en", { numeric: true }) >= 0;
  return recent ? ok(version) : { status: "problem", detail: `${version} is too old. Install ${OLDEST_GIT} or later.` };
}

async function checkTestCommand(repository: Repository): Promise<Finding> {
  const { command } = checkoutSettings(repository.root);
  const chosen = command === undefined ? await usualCommandHere(repository) : { command, folder: "" };
  if (chosen === undefined) return warn("none found. Give one after `--`, or set `command` with `dojo init`.");
  const line = commandLine(chosen.command);
  const shown = await redactorFor(repository.root)(line);
  const [first] = callsIn(line);
  const isBuiltIn = /^(?:cd|\.|export|set|exit)$/.test(first?.program ?? "");
  if (!first || isBuiltIn || which(first.program, join(repository.root, chosen.folder))) return ok(shown);
  return warn(`${shown}, but ${first.program} is not on your PATH.`);
}

function checkStore(store: Store, repository: Repository): Finding {
  if (!isSound(store))
    return { status: "problem", detail: `${storePath(homeOf(repository))} is damaged. ${IF_DAMAGED}` };
  return ok(count(store.prepare<[], number>("SELECT count(*) FROM trials").pluck().get() ?? 0, "trial"));
}

function checkRecords(store: Store): Finding {
  let total = 0;
  const altered: string[] = [];
  for (const { id, text } of allRecords(store)) {
    total++;
    if (digest(text) !== id) altered.push(id.slice(0, 12));
  }
  if (altered.length === 0) return ok(`${count(total, "record")} of lessons, each true to its digest`);
  const detail = `Altered since they were written: ${listSome(altered)}. Move the store aside, and \`dojo sync\` brings back what was shared.`;
  return { status: "problem", detail };
}
