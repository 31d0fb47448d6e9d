import { existsSync } from "node:fs";
import { messageOf } from "../core/errors.ts";
import type { Reading, SimpleCommand } from "../shell/command.ts";
import { readLine } from "../shell/read.ts";
import { judgeDatabase } from "./database.ts";
import { judgeDeletion, judgeOverwrite } from "./deletion.ts";
import { type Effect, effectsOf } from "./effects.ts";
import { failuresIn, otherFoldersOf } from "./failed-cd.ts";
import { judgeDiscard, judgePush } from "./git.ts";
import { throughAliases } from "./git-alias.ts";
import { type GitCall, gitCallOf } from "./git-call.ts";
import { judgeDeviceWrite, judgeForkBomb, judgeFormatting, judgeKill, judgeWipe } from "./hardline.ts";
import { judgeLinkedModules } from "./linked-modules.ts";
import { judgeReplacement } from "./overwrite.ts";
import { readingsOf } from "./phrase.ts";
import type { Place } from "./place.ts";
import { judgeReservedCommand, judgeReservedPath } from "./reserved.ts";
import { allow, ask, type Ruling, shown, strictest } from "./ruling.ts";
import { targetOf } from "./target.ts";
import { judgeTool } from "./tools.ts";

/** Judges a shell line without running it. It never throws: what it cannot judge, it asks about. */
export async function judgeCommand(line: string, place: Place): Promise<Ruling> {
  try {
    const { commands: typed, limit } = readAt(line, place);
    const asTyped = strictest([
      judgeForkBomb(typed),
      ...typed.map((command) => judgeWords(command, place)),
      limit === undefined ? undefined : ask("limit.unread", `The command ${limit}, so it was not read to its end.`),
    ]);
    if (asTyped.decision === "deny") return asTyped;
    const commands = await throughAliases(typed, place);
    const ruling =
      commands.length === typed.length
        ? asTyped
        : strictest([asTyped, ...commands.map((each) => judgeWords(each, place))]);
    // State can only lead to asking, so Git is spared once there is a reason to.
    return ruling.decision === "allow" ? await judgeByState(commands, typed, place) : ruling;
  } catch (error) {
    return ask("limit.failed", `The command could not be judged: ${shown(messageOf(error))}.`);
  }
}

/** The commands of a line, as the guard sees them. */
export function readAt(line: string, place: Place): Reading {
  const { cwd, home, env } = place;
  return readLine(line, { cwd, home, env, rootOf: (folder) => place.checkout(folder)?.root });
}

/** The rules that need no checkout's state. */
function judgeWords(command: SimpleCommand, place: Place): Ruling {
  const gitCall = gitCallOf(command);
  const ruling = strictest([
    ...effectsOf(command).flatMap((effect) => [
      judgeWipe(effect, command, place),
      judgeDeviceWrite(effect, command),
      command.remote ? undefined : judgeReservedPath(effect, command, place),
    ]),
    judgeFormatting(command),
    judgeKill(command),
    ...readingsOf(command).flatMap((words, index) => [
      judgeReservedCommand(words, place),
      judgeTool(words, index > 0 || /^[^/]+\//.test(command.program)),
    ]),
    judgeDatabase(command, place),
    gitCall && judgePush(gitCall),
  ]);
  // Another machine may be a throwaway, and only a person knows.
  return command.remote && ruling.rule?.startsWith("hardline.") ? ask("rollback.remote", ruling.reason) : ruling;
}

/** `typed` is `commands` without what aliases stand for. */
async function judgeByState(commands: SimpleCommand[], typed: SimpleCommand[], place: Place): Promise<Ruling> {
  const gitCalls: GitCall[] = [];
  const mayFail = failuresIn(typed);
  for (const [at, command] of commands.entries()) {
    if (command.remote) continue;
    const earlier = (): SimpleCommand[] => commands.slice(0, at).filter(({ remote }) => !remote);
    const judgeIn = async (each: SimpleCommand, effects: Effect[]): Promise<Ruling | undefined> => {
      for (const effect of effects) {
        const ruling =
          judgeOverwrite(effect, each, place) ??
          (await judgeReplacement(effect, each, earlier, place)) ??
          (await judgeDeletion(effect, each, place));
        if (ruling) return ruling;
      }
      const gitCall = gitCallOf(each);
      return gitCall ? judgeDiscard(gitCall, gitCalls, place) : undefined;
    };
    const effects = effectsOf(command).filter(({ kind }) => kind === "delete" || kind === "overwrite");
    const ruling = judgeLinkedModules(command, earlier, place) ?? (await judgeIn(command, effects));
    if (ruling) return ruling;
    const gitCall = gitCallOf(command);
    for (const { folder, when } of effects.length > 0 || gitCall ? otherFoldersOf(command, mayFail, place) : []) {
      // The paths were meant for another folder, so only those that exist here can be harmed.
      const present = effects.filter((effect) => existsSync(targetOf(effect, folder)?.base ?? ""));
      const elsewhere = await judgeIn({ ...command, folder }, present);
      if (elsewhere) return { ...elsewhere, reason: `${when} ${elsewhere.reason}` };
    }
    if (gitCall) gitCalls.push(gitCall);
  }
  return allow();
}
