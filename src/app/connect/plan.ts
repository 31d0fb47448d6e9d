import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { DojoCommand, SettingsEdit } from "../../clients/client.ts";
import { CLIENT_KINDS } from "../../clients/index.ts";
import { applySettingsEdit, isBlank, mentionsHook } from "../../clients/settings/merge.ts";
import { CLIENTS, type Client } from "../../core/clients.ts";
import { DojoError, messageOf } from "../../core/errors.ts";
import { ifPresent, readText, realPathOf } from "../../core/files.ts";
import { packageFile } from "../../core/package-files.ts";
import { isWithin } from "../../core/paths.ts";
import { which } from "../../process/which.ts";
import { commandLine } from "../../shell/quote.ts";
import { blankCopyOf } from "./blank-settings.ts";

const BOM = "\ufeff";

export interface FileChange {
  /** As the user would name it. */
  path: string;
  real: string;
  action: "create" | "update" | "delete";
  text: string | undefined;
  /** The text that it had, where that said nothing. */
  blank: string | undefined;
}

/** This Node is named in full, since SQLite's module loads in no other. A teammate's machine falls back on PATH. */
function launchFor(client: Client): DojoCommand {
  const argv = [process.execPath, packageFile("dist/dojo.js")];
  return {
    argv,
    hookLine: `${commandLine([...argv, "hook", client])} 2>/dev/null || dojo hook ${client} 2>/dev/null || true`,
  };
}

export function wiringOf(client: Client, root: string): (SettingsEdit & { file: string })[] {
  return CLIENT_KINDS[client]
    .settingsEdits(launchFor(client), root)
    .map((wiring) => ({ ...wiring, file: isAbsolute(wiring.path) ? wiring.path : join(root, wiring.path) }));
}

/** Even in part, as where its hooks were deleted and its server was left. */
export function isConnected(client: Client, root: string): boolean {
  return wiringOf(client, root).some((wiring) => {
    const text = readText(wiring.file);
    try {
      return applySettingsEdit(wiring, text, false) !== text;
    } catch {
      return mentionsHook(text ?? "");
    }
  });
}

export function clientsInUse(root: string): Client[] {
  return CLIENTS.filter((client) => {
    const { programs, markerFiles } = CLIENT_KINDS[client];
    return programs.some((program) => which(program, "/")) || markerFiles.some((sign) => existsSync(join(root, sign)));
  });
}

/** What must change for a client to be connected, or disconnected. It only reads. */
export function changesFor(client: Client, root: string, connect: boolean): FileChange[] {
  return wiringOf(client, root).flatMap((wiring): FileChange[] => {
    const { path, file } = wiring;
    const real = realPathOf(file);
    try {
      if (!isAbsolute(path) && !isWithin(real, root)) throw new Error("it is a link that leads out of the repository");
      const bytes = ifPresent(() => readFileSync(real));
      const saved = bytes?.toString();
      if (bytes && (bytes.includes(0) || !bytes.equals(Buffer.from(saved ?? "")))) throw new Error("it is not UTF-8");
      const mark = saved?.startsWith(BOM) ? BOM : "";
      const original = saved?.slice(mark.length);
      const changed = applySettingsEdit(wiring, original, connect);
      if (changed === original) return [];
      const text = changed === undefined ? ifPresent(() => readFileSync(blankCopyOf(real), "utf8")) : mark + changed;
      const action = saved === undefined ? "create" : text === undefined ? "delete" : "update";
      const blank = connect && original !== undefined && isBlank(wiring, original) ? saved : undefined;
      return [{ path, real, text, action, blank }];
    } catch (error) {
      throw new DojoError(
        "bad_settings",
        `${path} cannot be edited: ${messageOf(error).split("\n")[0]}.`,
        "Nothing was changed. Mend that file, and run this again.",
      );
    }
  });
}
