import * as z from "zod/mini";
import { isObject } from "../core/json.ts";
import { REQUIRABLE } from "../core/solve.ts";
import { command, list, text } from "./settings.ts";
import { TomlFile } from "./toml.ts";

const MOST_TASKS = 500;

const taskSchema = z.strictObject({
  task: text("what to do, in quotes"),
  name: z.optional(text("a name in quotes")),
  command: z.optional(command),
  baseline: z.optional(text("a commit, branch or tag in quotes")),
  chaos: z.optional(list('a list of fixtures such as ["client-abort"]')),
  require: z.optional(z.enum(REQUIRABLE)),
});

export interface Task {
  name: string;
  task: string;
  choices: Omit<z.output<typeof taskSchema>, "name" | "task">;
}

export function parseTasks(source: string, path: string): Task[] {
  const file = new TomlFile(source, path, "bad_settings");
  const { task: tables, ...rest } = file.table();
  const [stray] = Object.keys(rest);
  if (
    stray !== undefined ||
    !Array.isArray(tables) ||
    !tables.every(isObject) ||
    tables.length === 0 ||
    tables.length > MOST_TASKS
  )
    throw file.refuse(
      stray ? file.lineOf(stray) : undefined,
      `it must hold from 1 to ${MOST_TASKS} [[task]] tables, and nothing else`,
      'Start each task with a line [[task]], then task = "what to do".',
    );
  const names = new Set<string>();
  return tables.map((table, at) => {
    const from = file.lineOfTable("task", at);
    const read = file.check(taskSchema, table, from);
    const { task, name = `${at + 1}. ${task.replace(/\s+/g, " ").slice(0, 50)}`, ...choices } = read;
    if (names.has(name)) throw file.refuse(from, `two tasks are named "${name}"`, "Rename one.");
    names.add(name);
    return { name, task, choices };
  });
}
