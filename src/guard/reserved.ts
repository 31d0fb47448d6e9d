import { isAbsolute, join, resolve } from "node:path";
import { realPathOf } from "../core/files.ts";
import { plainArg } from "../shell/arg.ts";
import type { SimpleCommand } from "../shell/command.ts";
import type { Effect } from "./effects.ts";
import { matchPhrase, type Words } from "./phrase.ts";
import type { Place } from "./place.ts";
import { allow, deny, type Ruling, shown } from "./ruling.ts";
import { isUnder, labelOf, reaches, targetOf } from "./target.ts";

/** With these an agent could approve its own work, or switch off what checks it. */
const FOR_A_PERSON = [
  "dojo lesson promote|retire|purge|review",
  "dojo lesson verify --imported|--yes|-y",
  "dojo approve",
  "dojo schedule approve|revoke",
  "dojo reflex arm|disarm",
  "dojo connect --remove",
  "dojo worker --allow-installs",
  "dojo --no-sandbox",
];

export function judgeReservedCommand([tool, ...args]: Words, place: Place): Ruling | undefined {
  if (!place.forAgent || !/^(?:hardknock-)?dojo(?:\.js)?$/.test(tool)) return undefined;
  // What follows `--` is the command under trial. Dojo also reads --sandbox=false as --no-sandbox.
  const own = (args.includes("--") ? args.slice(0, args.indexOf("--")) : args).map((arg) =>
    arg === "--sandbox=false" ? "--no-sandbox" : arg,
  );
  if (own.includes("--help")) return undefined;
  const matched = FOR_A_PERSON.map((phrase) => matchPhrase(phrase, ["dojo", ...own])).find(Boolean);
  return matched ? deny("reserved.command", `${shown(matched)} is for a person to run.`) : undefined;
}

export function judgeReservedPath(
  effect: Effect,
  { folder }: Pick<SimpleCommand, "folder">,
  place: Place,
): Ruling | undefined {
  const target = place.forAgent ? targetOf(effect, folder) : undefined;
  if (!target) return undefined;
  // To delete a folder far above them is asked about anyway. To move one is not.
  const touches = (reserved: string): boolean =>
    isUnder(target.base, reserved) ||
    reaches({ ...target, recursive: effect.kind === "move" }, reserved, true) ||
    (target.globs.length > 1 &&
      reaches({ ...target, globs: target.globs.slice(0, -1), recursive: false }, reserved, true));
  const label = shown(labelOf(effect));
  if (touches(settingsFolderOf(place))) {
    return deny("reserved.settings", `Only a person may change Dojo's user settings, which ${label} reaches.`);
  }
  const root = place.checkout(target.base)?.root;
  const isStore = /\/\.git\/hardknock(?:\/|$)/.test(target.base);
  if (
    !isStore &&
    (root === undefined || !isUnder(target.base, join(root, ".git")) || !touches(join(root, ".git/hardknock")))
  )
    return undefined;
  return deny("reserved.store", `Only Dojo may change its store, which ${label} reaches.`);
}

/** For an agent's file-editing tool. The path is absolute, from `~` or from the place's folder. */
export function judgeEdit(path: string, place: Place): Ruling {
  const absolute = resolve(
    place.cwd,
    path.replace(/^~(?=\/)/, () => place.home),
  );
  const effect: Effect = { kind: "edit", path: plainArg(absolute), recursive: false };
  return judgeReservedPath(effect, { folder: place.cwd }, place) ?? allow();
}

function settingsFolderOf({ env, home }: Place): string {
  const chosen = env.XDG_CONFIG_HOME;
  return realPathOf(join(chosen && isAbsolute(chosen) ? chosen : join(home, ".config"), "dojo"));
}
