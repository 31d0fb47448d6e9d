import { refNames, trialLog } from "../app/history.ts";
import { listFixtures } from "../app/list-fixtures.ts";
import { listLessons } from "../app/manage-lessons/browse.ts";
import { lessonLabel } from "../core/lesson.ts";
import { shortId } from "../report/paint.ts";
import { commandIn } from "./table/index.ts";

const MOST_IDS = 20;

const LOOK_UPS = {
  refs: refNames,
  fixtures: async (cwd: string) => (await listFixtures(cwd)).map(({ name }) => name),
  trials: async (cwd: string) => (await trialLog(cwd, MOST_IDS)).map(({ id }) => shortId(id)),
  lessons: async (cwd: string) =>
    (await listLessons({ cwd, agent: undefined }, [], MOST_IDS)).map(({ id }) => lessonLabel(id)),
};

/** Values for the word being typed, or undefined where commands and flags are wanted. With none, the shell offers files. */
export async function valuesFor(words: readonly string[]): Promise<string[] | undefined> {
  const [previous = "", current = ""] = words.slice(-2);
  const { definition } = commandIn(words.slice(0, -1));
  if (definition === undefined || "commands" in definition || current.startsWith("-")) return undefined;
  const option = definition.options[previous.replace(/^--/, "")];
  const taker = option?.type === "string" ? option : definition.argument;
  const offers = taker && (taker.offers ?? []);
  // Outside a repository there is nothing to offer.
  return typeof offers === "string" ? LOOK_UPS[offers](process.cwd()).catch(() => []) : offers && [...offers];
}
