import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "smol-toml";
import { checkoutSettings } from "../config/load.ts";
import { SETTINGS_PATH } from "../config/paths.ts";
import { packageFile } from "../core/package-files.ts";
import type { Command } from "../core/result.ts";
import { findRepository } from "../git/repository.ts";
import { commandLine, quote } from "../shell/quote.ts";
import { proposeServices, type ServiceProposal, settingLine } from "./check-services.ts";
import { usualCommandHere } from "./project.ts";

export interface Initialized {
  path: string;
  created: boolean;
  command: Command | null;
  proposal: ServiceProposal | null;
}

/** Writes the example settings, commented out but for the command. It never overwrites. */
export async function initSettings(cwd: string, typed: Command | undefined): Promise<Initialized> {
  const repository = await findRepository(cwd);
  const path = join(repository.root, SETTINGS_PATH);
  const proposal = proposeServices(repository);
  if (existsSync(path))
    return { path, created: false, command: checkoutSettings(repository.root).command ?? null, proposal };

  const found =
    typed === undefined ? await usualCommandHere(repository) : { command: typed, folder: repository.folder };
  const command =
    found && (found.folder === "" ? found.command : `cd ${quote(found.folder)} && ${commandLine(found.command)}`);
  const example = readFileSync(packageFile(".hardknock.example/config.toml"), "utf8")
    .replace(/^services = .*$/m, (line) => (proposal ? settingLine(proposal) : line))
    .replace(/^(?=\w+ = )/gm, "# ");
  mkdirSync(dirname(path), { recursive: true });
  const text =
    command === undefined ? example : example.replace(/^# command = .*$/m, () => stringify({ command }).trim());
  writeFileSync(path, text, { flag: "wx" });
  return { path, created: true, command: command ?? null, proposal };
}
