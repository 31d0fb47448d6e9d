import type * as z from "zod/mini";
import { isObject } from "../core/json.ts";
import { suggest } from "../core/suggest.ts";

type Issue = z.core.$ZodIssue;

export interface Mistake {
  /** The keys and positions that lead to it, as far as the file has them. */
  path: PropertyKey[];
  problem: string;
  hint: string;
}

/**
 * The one issue to tell a user of. Each error of the schema names what its key takes, and `noun` is what a key at the
 * top of the table is called.
 */
export function mistakeIn(schema: z.core.$ZodType, table: unknown, issues: readonly Issue[], noun = "key"): Mistake {
  // A mistyped key also shows as a missing one, and is the cause.
  const stray = issues.find((issue) => issue.code === "unrecognized_keys");
  if (stray) {
    const [key = ""] = stray.keys;
    return {
      path: [...stray.path, key],
      problem: `there is no ${stray.path.length === 0 ? noun : "key"} ${quoted(key)}`,
      hint: suggest(key, keysAt(schema, stray.path)),
    };
  }
  const issue = issues[0] as Issue;
  const { path } = issue;
  const key = quoted(String(path.findLast((step) => typeof step === "string")));
  const value = path.reduce((parent, step) => Object(parent)[step], table);
  const choices = issue.code === "invalid_value" ? issue.values.map(String) : undefined;
  const takes = `It takes ${choices ? `one of ${choices.join(", ")}` : issue.message}.`;
  if (issue.code === "invalid_key") return { path, problem: `${key} cannot be a key here`, hint: takes };
  if (value === undefined) return { path: path.slice(0, -1), problem: `${key} is missing`, hint: takes };
  return {
    path,
    problem: `${key} cannot ${typeof path.at(-1) === "number" ? "hold" : "be"} ${shown(value)}`,
    hint: choices && typeof value === "string" ? nearestChoice(value, choices) : takes,
  };
}

function keysAt(schema: z.core.$ZodType | undefined, path: readonly PropertyKey[]): string[] {
  const def = (schema as z.core.$ZodTypes | undefined)?._zod.def;
  const [step, ...rest] = path;
  if (def === undefined) return [];
  if ("innerType" in def) return keysAt(def.innerType, path);
  if (def.type === "array") return keysAt(def.element, rest);
  if (def.type === "record") return keysAt(def.valueType, rest);
  if (def.type !== "object") return [];
  return step === undefined ? Object.keys(def.shape) : keysAt(def.shape[String(step)], rest);
}

/** A table, a list or a URL may hold a secret, and the message may reach an agent or a log. */
function shown(value: unknown): string {
  if (value instanceof Date) return "a date";
  if (Array.isArray(value)) return "this list";
  if (isObject(value)) return "this table";
  if (typeof value !== "string") return String(value);
  return /:\/\/|^[\w-]+\.[\w.-]+\/|@/.test(value) ? "this text" : quoted(value);
}

function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}...` : text);
}

function nearestChoice(word: string, choices: readonly string[]): string {
  const plain = word.normalize("NFKC").toLowerCase();
  return suggest(choices.find((choice) => choice.toLowerCase() === plain) ?? word, choices);
}
