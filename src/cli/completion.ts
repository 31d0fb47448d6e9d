import { refNames, trialLog } from "../app/history.ts";
import { shortId } from "../report/paint.ts";
import { COMMANDS } from "./command-table.ts";

const MOST_IDS = 20;

/** Values for the word being typed, or undefined where commands and flags are wanted. With none, the shell offers files. */
export async function valuesFor(words: readonly string[]): Promise<string[] | undefined> {
  const [previous = "", current = ""] = words.slice(-2);
  const command = COMMANDS[words.find((word) => word in COMMANDS) ?? ""];
  const option = command?.options[previous.replace(/^--/, "")];
  if (command === undefined || current.startsWith("-")) return undefined;
  try {
    if (option?.type === "string")
      return option.offers === "refs" ? await refNames(process.cwd()) : [...(option.offers ?? [])];
    return command.argument && (await trialLog(process.cwd(), MOST_IDS)).map(({ id }) => shortId(id));
  } catch {
    // Outside a repository there is nothing to offer.
    return [];
  }
}
